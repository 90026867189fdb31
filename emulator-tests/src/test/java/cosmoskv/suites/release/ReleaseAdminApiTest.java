package cosmoskv.suites.release;

import static org.assertj.core.api.Assertions.assertThat;

import com.azure.core.credential.TokenCredential;
import cosmoskv.Batching;
import cosmoskv.Database;
import cosmoskv.DatabaseOptions;
import cosmoskv.admin.Admin;
import cosmoskv.admin.BackupSummary;
import cosmoskv.admin.CheckReport;
import cosmoskv.admin.MigrationOptions;
import cosmoskv.admin.MigrationPlan;
import cosmoskv.admin.Progress;
import cosmoskv.admin.Progress.Stage;
import cosmoskv.admin.Status;
import cosmoskv.cosmos.Cosmos;
import cosmoskv.cosmos.CosmosConfig;
import cosmoskv.schema.Schema;
import cosmoskv.schema.SchemaChange;
import cosmoskv.schema.SchemaChange.Impact;
import cosmoskv.schema.SchemaDiff;
import cosmoskv.simulator.CosmosSimulator;
import cosmoskv.sqlite.Sqlite;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Mono;

/** Calls what the release's pages on migrations, operations, SQLite and Cosmos DB name. */
class ReleaseAdminApiTest {
  private static final Schema SCHEMA = Club.CURRENT.schema;

  @TempDir Path folder;

  @Test
  void migrations() throws IOException {
    Path file = folder.resolve("app.db");
    Schema saved = Schema.read(new Samples(folder).copy("club.snapshot.json"));
    SchemaDiff diff = SchemaDiff.between(saved, Club.NEXT.schema);
    Sqlite.migrate(file, SCHEMA);
    Sqlite.migrate(file, DatabaseOptions.defaults(), Usage.CURRENT);

    try (Admin admin = Sqlite.admin(file)) {
      MigrationPlan plan = admin.plan(MigrationOptions.defaults(), Club.NEXT.schema);
      assertThat(plan.steps()).isNotEmpty();
      admin.withBudget(400).migrate(Club.NEXT.schema);
      Status status = admin.status();
      assertThat(status.schemas())
          .map(state -> state.schema().version())
          .containsExactlyInAnyOrder(5, 2);
    }
    assertThat(diff.changes()).map(SchemaChange::impact).containsOnly(Impact.NEEDS_BACKFILL);
  }

  @Test
  void operations() throws IOException {
    List<Progress> reports = new ArrayList<>();

    new Samples(folder)
        .sqlite("club.db")
        .administer(
            admin -> {
              CheckReport report = admin.withProgress(reports::add).repair();
              assertThat(report.found()).isZero();
              assertThat(admin.count("stock")).isEqualTo(3);
              assertThat(admin.prune()).isEqualTo(1);
              assertThat(admin.status().partitions())
                  .map(Status.PartitionSize::name)
                  .contains(Data.TENANT);
              BackupSummary summary = admin.backup(folder.resolve("a.backup"));
              assertThat(admin.resumeBackup(folder.resolve("b.backup")).rows())
                  .isEqualTo(summary.rows());
            });

    assertThat(reports)
        .anySatisfy(
            progress -> {
              assertThat(progress.stage()).isEqualTo(Stage.CHECKING);
              assertThat(progress.table()).isEqualTo("stock");
              assertThat(progress.rows()).isPositive();
              assertThat(progress.cost().requests()).isPositive();
            });
  }

  /** By name, because users reach the type of a flaw only through a finding. */
  @Test
  void flaws() throws NoSuchMethodException {
    assertThat(CheckReport.Finding.class.getMethod("kind").getReturnType().getEnumConstants())
        .extracting(Object::toString)
        .contains("MISSING", "STALE", "ORPHANED", "OUTDATED", "DUPLICATE", "UNREADABLE");
  }

  @Test
  void cosmos() {
    try (CosmosSimulator simulator = CosmosSimulator.start()) {
      CosmosConfig config =
          CosmosConfig.ofKey(simulator.endpoint(), simulator.key())
              .withDatabaseId("shop")
              .withContainerId("items")
              .withOptions(DatabaseOptions.defaults().withTimeout(Duration.ofSeconds(20)))
              .withBatching(Batching.off())
              .withSchemaLease(Duration.ofSeconds(5))
              .withClientOptions(client -> client.userAgentSuffix("checkout"));
      TokenCredential fake = request -> Mono.empty();

      Cosmos.migrateCosmosDatabase(config, SCHEMA);

      try (Database db = Cosmos.cosmosDatabase(config, SCHEMA)) {
        assertThat(db.get(Club.SETTINGS)).isEqualTo(Club.DEFAULT_SETTINGS);
      }
      assertThat(Cosmos.containerDefinition(config)).contains("\"items\"");
      assertThat(Cosmos.containerDefinition(CosmosConfig.ofCredential(simulator.endpoint(), fake)))
          .contains("\"hot_updater_v1\"");
    }
  }
}
