package cosmoskv.spring;

import com.google.common.collect.Comparators;
import cosmoskv.Database;
import cosmoskv.outbox.Outbox;
import cosmoskv.schema.Schema;
import java.time.Duration;
import java.util.List;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.env.Environment;

/** The outbox, and its consumers. */
@Configuration(proxyBeanMethods = false)
final class OutboxConfiguration {
  /** Spring Boot's own. */
  private static final Duration DEFAULT_PHASE = Duration.ofSeconds(30);

  /** Lazy, as an application without messages may have several databases and no primary one. */
  @Bean
  @Lazy
  @ConditionalOnMissingBean
  Outbox cosmosKvOutbox(Database database, CosmosKvProperties properties) {
    CosmosKvProperties.Outbox given = properties.outbox();
    Outbox outbox = Outbox.of(database);
    if (given.tries() != null) {
      outbox = outbox.withTries(given.tries());
    }
    return given.handlerTimeout() == null
        ? outbox
        : outbox.withHandlerTimeout(given.handlerTimeout());
  }

  @Bean
  Consumers cosmosKvConsumers(
      ObjectProvider<Outbox> outbox,
      ObjectProvider<OutboxConsumer> consumers,
      ObjectProvider<Schema> schemas,
      CosmosKvProperties properties,
      Environment environment) {
    List<OutboxConsumer> all = consumers.orderedStream().toList();
    Consumers.check(all, schemas.stream().toList());
    Duration phase =
        Binder.get(environment)
            .bind("spring.lifecycle.timeout-per-shutdown-phase", Duration.class)
            .orElse(DEFAULT_PHASE);
    Duration grace = Comparators.max(phase, Duration.ofMillis(1));
    return new Consumers(
        () -> outbox.getObject().withCloseTimeout(grace),
        properties.outbox().consume() ? all : List.of());
  }
}
