package cosmoskv.cosmos;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.azure.core.credential.TokenCredential;
import com.azure.cosmos.CosmosClientBuilder;
import com.google.common.base.CharMatcher;
import cosmoskv.Batching;
import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.DatabaseOptions;
import java.net.URI;
import java.time.Duration;
import java.util.function.Consumer;

/**
 * Which container to use, and how. Immutable: each {@code with} method returns a copy. Making one
 * opens nothing, and what cannot be right is refused with {@link Reason#INVALID_CONFIGURATION}.
 */
public final class CosmosConfig {
  /** The database's id unless the connection string or {@link #withDatabaseId} gives another. */
  public static final String DEFAULT_DATABASE_ID = "hot-updater";

  /** The container's id unless {@link #withContainerId} gives another. */
  public static final String DEFAULT_CONTAINER_ID = "hot_updater_v1";

  private static final Duration DEFAULT_LEASE = Duration.ofSeconds(15);
  private static final int MAX_ID_LENGTH = 255;
  private static final CharMatcher NOT_IN_IDS =
      CharMatcher.anyOf("/\\?#;=").or(CharMatcher.javaIsoControl());

  private final Credentials credentials;
  private final String databaseId;
  private final String containerId;
  private final Consumer<CosmosClientBuilder> clientOptions;
  private final DatabaseOptions options;
  private final Duration schemaLease;

  private CosmosConfig(
      Credentials credentials,
      String databaseId,
      String containerId,
      Consumer<CosmosClientBuilder> clientOptions,
      DatabaseOptions options,
      Duration schemaLease) {
    this.credentials = credentials;
    this.databaseId = databaseId;
    this.containerId = containerId;
    this.clientOptions = requireNonNull(clientOptions);
    this.options = requireNonNull(options);
    this.schemaLease = schemaLease;
  }

  private static CosmosConfig of(Credentials credentials) {
    return new CosmosConfig(
        credentials,
        validId("database", requireNonNullElse(credentials.database(), DEFAULT_DATABASE_ID)),
        DEFAULT_CONTAINER_ID,
        builder -> {},
        DatabaseOptions.defaults().withBatching(Batching.log()),
        DEFAULT_LEASE);
  }

  /**
   * The account in {@code AccountEndpoint=...;AccountKey=...;}, and the database in its {@code
   * Database=...} if it has one.
   */
  public static CosmosConfig ofConnectionString(String connectionString) {
    return of(Credentials.ofConnectionString(connectionString));
  }

  /** The account at {@code endpoint}, opened by one of its keys. */
  public static CosmosConfig ofKey(String endpoint, String key) {
    return of(Credentials.ofKey(endpoint, key));
  }

  /** The account at {@code endpoint}, opened by a Microsoft Entra identity. */
  public static CosmosConfig ofCredential(String endpoint, TokenCredential credential) {
    return of(Credentials.ofEntra(endpoint, credential));
  }

  /** Uses another database of the account. It may not contradict the connection string. */
  public CosmosConfig withDatabaseId(String id) {
    if (credentials.database() != null && !validId("database", id).equals(databaseId)) {
      throw new DatabaseException(
          Reason.INVALID_CONFIGURATION,
          "The connection string names the database '%s', and '%s' is asked for. Give only one of them"
              .formatted(databaseId, id));
    }
    return new CosmosConfig(
        credentials, validId("database", id), containerId, clientOptions, options, schemaLease);
  }

  /** Uses another container of the database. */
  public CosmosConfig withContainerId(String id) {
    return new CosmosConfig(
        credentials, databaseId, validId("container", id), clientOptions, options, schemaLease);
  }

  /**
   * Lets {@code hook} change the SDK's builder before each client starts, after any earlier hook.
   * The builder comes with the account, gateway mode, and endpoint discovery off. The library sets
   * the throttling retries and the item serializer afterwards, and refuses direct mode and a
   * consistency weaker than the account's.
   */
  public CosmosConfig withClientOptions(Consumer<CosmosClientBuilder> hook) {
    return new CosmosConfig(
        credentials, databaseId, containerId, clientOptions.andThen(hook), options, schemaLease);
  }

  /** Sets the options that every backend has. Unless they set a batching, the present one stays. */
  public CosmosConfig withOptions(DatabaseOptions newOptions) {
    DatabaseOptions merged =
        newOptions.withBatching(newOptions.batching().or(options::batching).orElseThrow());
    return new CosmosConfig(
        credentials, databaseId, containerId, clientOptions, merged, schemaLease);
  }

  /** Sets how totals are batched: in log mode unless this or the options say otherwise. */
  public CosmosConfig withBatching(Batching batching) {
    return withOptions(options.withBatching(batching));
  }

  /**
   * For tests: how long a process relies on a schema that it has read, 15 seconds by default. A
   * migration waits out its own setting, so every process that uses the container needs the same.
   */
  public CosmosConfig withSchemaLease(Duration lease) {
    if (lease.isNegative() || lease.isZero()) {
      throw new DatabaseException(
          Reason.INVALID_CONFIGURATION, "The schema lease must be longer than zero");
    }
    return new CosmosConfig(credentials, databaseId, containerId, clientOptions, options, lease);
  }

  /** The account's address. */
  public URI endpoint() {
    return credentials.endpoint();
  }

  /** The database's id. */
  public String databaseId() {
    return databaseId;
  }

  /** The container's id. */
  public String containerId() {
    return containerId;
  }

  /** The options, with their batching. */
  public DatabaseOptions options() {
    return options;
  }

  Credentials credentials() {
    return credentials;
  }

  Consumer<CosmosClientBuilder> clientOptions() {
    return clientOptions;
  }

  Duration schemaLease() {
    return schemaLease;
  }

  /** Names the container in a sentence. */
  String location() {
    return "container '" + containerId + "' in database '" + databaseId + "' at " + endpoint();
  }

  /** Refusing ; and = keeps a misplaced key or connection string out of later messages. */
  static String validId(String kind, String id) {
    if (id.isEmpty()
        || id.length() > MAX_ID_LENGTH
        || id.endsWith(" ")
        || NOT_IN_IDS.matchesAnyOf(id)) {
      throw new DatabaseException(
          Reason.INVALID_CONFIGURATION,
          "A %s id has 1 to %d characters, none of / \\ ? # ; = and no space at its end"
              .formatted(kind, MAX_ID_LENGTH));
    }
    return id;
  }

  /** Names the container, and holds no secret. */
  @Override
  public String toString() {
    return location();
  }
}
