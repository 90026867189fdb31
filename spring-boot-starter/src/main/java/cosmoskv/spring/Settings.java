package cosmoskv.spring;

import cosmoskv.Batching;
import cosmoskv.DatabaseOptions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.springframework.boot.context.properties.bind.BindContext;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.UnboundConfigurationPropertiesException;
import org.springframework.boot.context.properties.bind.handler.NoUnboundElementsBindHandler;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.UnboundElementsSourceFilter;
import org.springframework.core.env.Environment;

/** Checks the properties, and makes the library's options of them. */
final class Settings {
  private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\{[^}]+}");

  private Settings() {}

  /**
   * Refuses a misspelt property, which could mean another database. Spring's own refusal would
   * print its value, which may be a key.
   */
  static void check(Environment environment) {
    Binder binder = Binder.get(environment);
    var units = new Units(binder);
    var strict = new NoUnboundElementsBindHandler(units, new UnboundElementsSourceFilter());
    try {
      binder.bind(CosmosKvProperties.PREFIX, Bindable.of(CosmosKvProperties.class), strict);
    } catch (BindException e) {
      if (!(e.getCause() instanceof UnboundConfigurationPropertiesException unbound)) {
        throw e;
      }
      throw Backends.invalid(
          "Cosmos KV has no such properties: "
              + unbound.getUnboundProperties().stream()
                  .map(each -> each.getName().toString())
                  .toList());
    }
    if (!units.missing.isEmpty()) {
      throw Backends.invalid("These need a unit, as in 500ms, 30s or 7d: " + units.missing);
    }
  }

  /** Finds bare numbers, which Spring takes for milliseconds: a window of 7 would guard nothing. */
  private static final class Units implements BindHandler {
    final List<String> missing = new ArrayList<>();
    private final Binder binder;

    Units(Binder binder) {
      this.binder = binder;
    }

    @Override
    public Object onSuccess(
        ConfigurationPropertyName name, Bindable<?> target, BindContext context, Object result) {
      if (result instanceof Duration
          && binder.bind(name.toString(), String.class).orElse("").strip().matches("[+-]?\\d+")) {
        missing.add(name.toString());
      }
      return result;
    }
  }

  /** Spring keeps a placeholder that has no value, and it would name a new file or container. */
  static void requireResolved(Environment environment, Backend backend) {
    String prefix = CosmosKvProperties.PREFIX + "." + backend.label();
    Binder.get(environment)
        .bind(prefix, Bindable.mapOf(String.class, String.class))
        .orElse(Map.of())
        .forEach(
            (name, value) -> {
              if (PLACEHOLDER.matcher(value).find()) {
                throw Backends.invalid(
                    "%s.%s has a ${placeholder} that no property or environment variable fills"
                        .formatted(prefix, name));
              }
            });
  }

  static DatabaseOptions options(CosmosKvProperties properties) {
    DatabaseOptions options = DatabaseOptions.defaults();
    if (properties.timeout() != null) {
      options = options.withTimeout(properties.timeout());
    }
    if (properties.idempotencyWindow() != null) {
      options = options.withIdempotencyWindow(properties.idempotencyWindow());
    }
    return batching(properties.totals()).map(options::withBatching).orElse(options);
  }

  private static Optional<Batching> batching(CosmosKvProperties.Totals totals) {
    if (totals.batching() == null) {
      if (totals.window() != null) {
        throw Backends.invalid("cosmoskv.totals.window needs cosmoskv.totals.batching");
      }
      return Optional.empty();
    }
    Batching batching =
        switch (totals.batching()) {
          case LOG -> Batching.log();
          case MEMORY -> Batching.memory();
          case OFF -> Batching.off();
        };
    return Optional.of(totals.window() == null ? batching : batching.every(totals.window()));
  }
}
