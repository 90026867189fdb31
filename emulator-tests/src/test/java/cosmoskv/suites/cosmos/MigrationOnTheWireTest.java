package cosmoskv.suites.cosmos;

import static cosmoskv.suites.cosmos.Shop.failureOf;
import static cosmoskv.suites.cosmos.Shop.stock;
import static org.assertj.core.api.Assertions.assertThat;

import com.azure.core.credential.AccessToken;
import com.azure.cosmos.CosmosClient;
import com.azure.cosmos.CosmosClientBuilder;
import com.azure.cosmos.implementation.DocumentCollection;
import com.azure.cosmos.models.CosmosContainerProperties;
import com.azure.cosmos.models.ModelBridgeInternal;
import cosmoskv.Database;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.Query;
import cosmoskv.cosmos.Cosmos;
import cosmoskv.cosmos.CosmosConfig;
import cosmoskv.simulator.CosmosSimulator;
import cosmoskv.simulator.Fault;
import cosmoskv.simulator.RequestKind;
import cosmoskv.spi.Call;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Mono;

/**
 * The cases of migration that need a role, a fault or a slow index, which only a simulator gives.
 */
class MigrationOnTheWireTest {
  private final CosmosSimulator simulator = CosmosSimulator.start();
  private final CosmosConfig withKey = CosmosConfig.ofKey(simulator.endpoint(), simulator.key());
  private final CosmosConfig withDataRole =
      CosmosConfig.ofCredential(
          simulator.endpoint(),
          request ->
              Mono.just(new AccessToken("fake", OffsetDateTime.now(ZoneOffset.UTC).plusDays(1))));

  @AfterEach
  void stop() {
    simulator.close();
  }

  private void given(CosmosContainerProperties container) {
    try (CosmosClient client =
        new CosmosClientBuilder()
            .endpoint(simulator.endpoint())
            .key(simulator.key())
            .gatewayMode()
            .buildClient()) {
      client.createDatabase(withKey.databaseId());
      client.getDatabase(withKey.databaseId()).createContainer(container);
    }
    simulator.clearRequests();
  }

  private void givenABareContainer() {
    given(new CosmosContainerProperties(withKey.containerId(), "/partition"));
  }

  private static void assertMigrates(CosmosConfig config) {
    Cosmos.migrateCosmosDatabase(config, Shop.SCHEMA);
    try (Database database = Cosmos.cosmosDatabase(config, Shop.SCHEMA)) {
      database.insert("stock", stock("nail", 1));
      assertThat(database.page(Query.of("stock")).rows()).hasSize(1);
      assertThat(database.page(Query.of("stock", "byShelf", "A")).rows()).hasSize(1);
    }
  }

  private void givenThePrintedContainer() {
    var printed = new DocumentCollection(Cosmos.containerDefinition(withDataRole));
    given(ModelBridgeInternal.getCosmosContainerPropertiesFromV2Results(List.of(printed)).get(0));
  }

  @Test
  void aDataRoleMigratesAContainerMadeFromThePrintedDefinition() {
    givenThePrintedContainer();

    assertMigrates(withDataRole);

    assertThat(simulator.requests()).noneMatch(r -> r.kind() == RequestKind.METADATA_WRITE);
  }

  @Test
  void inTurkish_aMigrationSaysWhatToDo_andTheApplicationRuns() {
    Locale before = Locale.getDefault();
    Cosmos.migrateCosmosDatabase(withKey, Shop.SCHEMA);
    simulator.clearRequests();
    Locale.setDefault(Locale.forLanguageTag("tr"));
    try (Database database = Cosmos.cosmosDatabase(withKey, Shop.SCHEMA)) {
      assertThat(failureOf(() -> Cosmos.migrateCosmosDatabase(withKey, Shop.SCHEMA)))
          .hasMessageContaining("-Duser.language=en");
      assertThat(simulator.requests()).noneMatch(r -> r.kind() == RequestKind.METADATA_WRITE);

      database.insert("stock", stock("nail", 1));
      assertThat(database.page(Query.of("stock", "byShelf", "A")).rows()).hasSize(1);
    } finally {
      Locale.setDefault(before);
    }
  }

  @Test
  void aContainerThatIsStillBeingCreatedIsNotCreatedAgain() {
    givenThePrintedContainer();
    try (var store = Cosmos.store(withDataRole)) {
      store.prepare(Call.start());
      simulator.faults().add(Fault.fail(404, 1013).on(RequestKind.METADATA_READ).times(100));

      assertThat(failureOf(() -> store.prepare(Call.start())).reason()).isEqualTo(Reason.BUSY);
    }
  }

  @Test
  @Tag("long")
  void waitsUntilItsNewContainerServesRequests() {
    for (RequestKind kind : List.of(RequestKind.QUERY, RequestKind.READ, RequestKind.BATCH)) {
      simulator.faults().add(Fault.fail(404, 1013).on(kind).times(5));
    }

    assertMigrates(withKey);

    assertThat(simulator.faults().struck()).isEqualTo(15);
  }

  @Test
  void aDataRoleIsToldWhatToCreate() {
    var failure = failureOf(() -> Cosmos.migrateCosmosDatabase(withDataRole, Shop.SCHEMA));

    assertThat(failure.reason()).isEqualTo(Reason.ACCESS_DENIED);
    assertThat(failure)
        .hasMessageContainingAll("does not exist", Cosmos.containerDefinition(withDataRole));
  }

  @Test
  void aDataRoleIsToldWhatToRepairAndWritesNothing() {
    givenABareContainer();

    var failure = failureOf(() -> Cosmos.migrateCosmosDatabase(withDataRole, Shop.SCHEMA));

    assertThat(failure).hasMessageContainingAll("TTL is off", "no composite index", "defaultTtl");
    assertThat(simulator.stats().itemsWritten()).isZero();
  }

  /** Until it has ended, the simulator refuses the queries that need the new index. */
  @Test
  void waitsForReindexing() {
    givenABareContainer();
    simulator.settings().reindexPolls(3);

    assertMigrates(withKey);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void outlivesALostReplyToCreatingTheDatabaseOrTheContainer(int earlierSteps) {
    simulator.faults().add(Fault.dropReply().on(RequestKind.METADATA_WRITE).after(earlierSteps));

    assertMigrates(withKey);

    assertThat(simulator.faults().struck()).isOne();
  }

  @Test
  void waitsForReindexingThatItsOwnLostRequestBegan() {
    givenABareContainer();
    simulator.settings().reindexPolls(3);
    simulator.faults().add(Fault.dropReply().on(RequestKind.METADATA_WRITE));

    assertMigrates(withKey);
  }

  @Test
  void outlivesThrottlingOfEveryKindOfRequest() {
    for (RequestKind kind :
        List.of(
            RequestKind.METADATA_READ,
            RequestKind.METADATA_WRITE,
            RequestKind.QUERY_PLAN,
            RequestKind.QUERY,
            RequestKind.READ,
            RequestKind.BATCH)) {
      simulator.faults().add(Fault.throttle(Duration.ofMillis(1)).on(kind).times(2));
    }

    assertMigrates(withKey);

    assertThat(simulator.faults().struck()).isEqualTo(12);
  }

  @Test
  void finishesAfterARunThatFailedToWriteItsSettings() {
    simulator.faults().add(Fault.fail(401, 0).on(RequestKind.BATCH));
    assertThat(failureOf(() -> Cosmos.migrateCosmosDatabase(withKey, Shop.SCHEMA)).reason())
        .isEqualTo(Reason.ACCESS_DENIED);

    assertMigrates(withKey);
  }
}
