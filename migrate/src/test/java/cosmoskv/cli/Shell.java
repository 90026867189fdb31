package cosmoskv.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.azure.core.credential.AccessToken;
import com.azure.core.credential.TokenCredential;
import cosmoskv.Batching;
import cosmoskv.Database;
import cosmoskv.DatabaseOptions;
import cosmoskv.cosmos.Cosmos;
import cosmoskv.cosmos.CosmosConfig;
import cosmoskv.kv.KvAdapters;
import cosmoskv.localpostgres.LocalPostgres;
import cosmoskv.schema.Schema;
import cosmoskv.simulator.CosmosSimulator;
import cosmoskv.spi.KeyValueStore;
import cosmoskv.sqlite.Sqlite;
import cosmoskv.testkit.ManualEnvironment;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import reactor.core.publisher.Mono;

/** Runs commands in this process, on a database of its own and a clock that only they move. */
final class Shell implements AutoCloseable {
  enum Backend {
    SQLITE,
    COSMOS,
    POSTGRES,
    DYNAMODB
  }

  /** How a command ended. */
  record Result(int exit, String out, String err) {
    Result succeeds() {
      assertThat(exit).as(err).isZero();
      return this;
    }

    Result says(String... parts) {
      assertThat(err).contains(parts);
      return this;
    }

    /** It failed as expected, in words alone. */
    Result exits(int code, String... parts) {
      assertThat(exit).as(err).isEqualTo(code);
      assertThat(err).contains("cosmoskv: ").doesNotContain("\tat ", "Exception");
      List.of(parts).forEach(this::says);
      return this;
    }

    List<String> lines() {
      return succeeds().out.lines().toList();
    }
  }

  final ManualEnvironment clock = new ManualEnvironment(1);
  final Map<String, String> variables = new HashMap<>();
  final AtomicInteger tokensAsked = new AtomicInteger();
  final CosmosSimulator simulator;
  final Path file;
  String argumentEncoding = "UTF-8";

  private final Path directory;
  private final Backend backend;
  private final String name = "cli-" + UUID.randomUUID();
  private final DatabaseOptions options = DatabaseOptions.defaults().withEnvironment(clock);

  Shell(Backend backend, Path directory) {
    this.directory = directory;
    file = directory.resolve("data.db");
    simulator = backend == Backend.COSMOS ? CosmosSimulator.start() : null;
    if (simulator != null) {
      variables.put("COSMOS_CONNECTION_STRING", simulator.connectionString());
    } else if (backend == Backend.POSTGRES) {
      variables.put(
          "COSMOSKV_POSTGRES_URL",
          LocalPostgres.url().orElseGet(() -> Assumptions.abort(LocalPostgres.excuse())));
    } else if (backend == Backend.DYNAMODB) {
      String variable = "COSMOSKV_TEST_DYNAMODB_ENDPOINT";
      assumeTrue(
          System.getenv(variable) != null,
          () -> LocalPostgres.excuse("No DynamoDB: " + variable + " is not set"));
      variables.put("AWS_ENDPOINT_URL", System.getenv(variable));
      variables.putAll(
          Map.of(
              "AWS_REGION",
              "us-east-1",
              "AWS_ACCESS_KEY_ID",
              "test",
              "AWS_SECRET_ACCESS_KEY",
              "test"));
    }
    this.backend = backend;
  }

  /** The backends for tests that repeat: all of them in a long run, and otherwise SQLite. */
  static Stream<Backend> backends() {
    return Boolean.getBoolean("cosmoskv.long")
        ? Stream.of(Backend.values())
        : Stream.of(Backend.SQLITE);
  }

  static Shell sqlite(Path directory) {
    return new Shell(Backend.SQLITE, directory);
  }

  static Shell cosmos(Path directory) {
    return new Shell(Backend.COSMOS, directory);
  }

  /** JSON from text with single quotes. */
  static String json(String text) {
    return text.replace('\'', '"');
  }

  /** Runs the words of {@code command} and then {@code more} on this shell's database. */
  Result run(String command, String... more) {
    return pipe("", command, more);
  }

  Result pipe(String input, String command, String... more) {
    return pipe(input.getBytes(UTF_8), command, more);
  }

  Result pipe(byte[] input, String command, String... more) {
    return raw(new ByteArrayInputStream(input), new ByteArrayOutputStream(), args(command, more));
  }

  Result writingTo(OutputStream out, String command) {
    return raw(InputStream.nullInputStream(), out, args(command));
  }

  /** Runs exactly these arguments. */
  Result raw(String... args) {
    return raw(InputStream.nullInputStream(), new ByteArrayOutputStream(), args);
  }

  Result raw(InputStream in, OutputStream out, String... args) {
    var err = new ByteArrayOutputStream();
    TokenCredential fake =
        request -> {
          tokensAsked.incrementAndGet();
          return Mono.just(new AccessToken("fake-token", OffsetDateTime.MAX));
        };
    int exit =
        Main.run(new Host(in, out, err, variables, argumentEncoding, () -> fake, options), args);
    String printed = out instanceof ByteArrayOutputStream bytes ? bytes.toString(UTF_8) : "";
    return new Result(exit, printed, err.toString(UTF_8));
  }

  String[] args(String command, String... more) {
    List<String> args = new ArrayList<>(List.of(command.split(" ", -1)));
    args.addAll(
        1,
        switch (backend) {
          case SQLITE -> List.of("--db", "sqlite:" + file);
          case COSMOS -> List.<String>of();
          case POSTGRES -> List.of("--db", "postgres", "--container", name);
          case DYNAMODB -> List.of("--db", "dynamodb", "--container", name);
        });
    args.addAll(List.of(more));
    return args.toArray(String[]::new);
  }

  Result migrate(String schema, String... more) {
    List<String> args = new ArrayList<>(List.of("--schema", write("schema.json", json(schema))));
    args.addAll(List.of(more));
    return run("migrate", args.toArray(String[]::new));
  }

  /** Writes a file and gives its path. */
  String write(String name, String text) {
    try {
      return Files.writeString(directory.resolve(name), text).toString();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The database as an application has it. */
  Database open(Schema... schemas) {
    DatabaseOptions logged = options.withBatching(Batching.log());
    var host = new Host(null, null, null, variables, argumentEncoding, null, logged);
    KeyValueStore store =
        switch (backend) {
          case SQLITE -> Sqlite.store(file);
          case COSMOS ->
              Cosmos.store(
                  CosmosConfig.ofConnectionString(simulator.connectionString())
                      .withOptions(logged));
          case POSTGRES -> PostgresAccount.store(name, host);
          case DYNAMODB -> DynamoAccount.store(name, host);
        };
    return Database.open(KvAdapters.createKvAdapter(store, clock), logged, schemas);
  }

  @Override
  public void close() {
    if (simulator != null) {
      simulator.close();
    }
  }
}
