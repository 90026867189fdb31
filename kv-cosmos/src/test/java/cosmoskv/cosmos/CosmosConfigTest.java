package cosmoskv.cosmos;

import static cosmoskv.cosmos.StoreFixture.failureOf;
import static org.assertj.core.api.Assertions.assertThat;

import com.azure.cosmos.implementation.TestConfigurations;
import com.google.common.base.Throwables;
import cosmoskv.Batching;
import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.DatabaseOptions;
import java.time.Duration;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Making a configuration opens nothing, so the addresses here are never contacted. */
class CosmosConfigTest {
  private static final String KEY = "c2VjcmV0LXNlY3JldC1zZWNyZXQtc2VjcmV0IQ==";
  private static final String URL = "https://shop.documents.azure.invalid:443/";

  private static String fill(String template) {
    return template.replace("$URL", URL).replace("$KEY", KEY);
  }

  private static DatabaseException refusalOf(ThrowingCallable work) {
    DatabaseException failure = failureOf(work);
    assertThat(failure.reason()).isEqualTo(Reason.INVALID_CONFIGURATION);
    assertThat(Throwables.getStackTraceAsString(failure)).doesNotContain(KEY.substring(0, 20));
    return failure;
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "AccountEndpoint=$URL;AccountKey=$KEY;",
        "AccountEndpoint=$URL;AccountKey=$KEY",
        "AccountKey=$KEY;AccountEndpoint=$URL",
        " accountendpoint = $URL ; ACCOUNTKEY = $KEY ;;\r\n"
      })
  void connectionStringsAsPeopleWriteThemGiveTheSameAccount(String template) {
    var config = CosmosConfig.ofConnectionString(fill(template));

    assertThat(config.endpoint()).hasToString(URL);
    assertThat(config.credentials().accountName()).isEqualTo("shop");
    assertThat(signature(config)).isEqualTo(signature(CosmosConfig.ofKey(URL, KEY)));
    assertThat(config.toString()).doesNotContain(KEY).contains("hot-updater", "hot_updater_v1");
  }

  @Test
  void aDatabaseInTheConnectionStringIsUsedAndMayNotBeContradicted() {
    var config =
        CosmosConfig.ofConnectionString(
            fill("AccountEndpoint=$URL;AccountKey=$KEY;database=shop;"));

    assertThat(config.databaseId()).isEqualTo("shop");
    assertThat(config.withContainerId("c").withDatabaseId("shop").databaseId()).isEqualTo("shop");
    assertThat(refusalOf(() -> config.withContainerId("c").withDatabaseId("other")))
        .hasMessageContainingAll("'shop'", "'other'");
    refusalOf(() -> config.withDatabaseId(KEY));
  }

  @ParameterizedTest
  @ValueSource(strings = {"Container=c", "Databse=shop", "shop", "$KEY"})
  void anUnknownPartOfTheConnectionStringIsRefusedAndNotShown(String part) {
    assertThat(
            refusalOf(
                () ->
                    CosmosConfig.ofConnectionString(
                        fill("AccountEndpoint=$URL;AccountKey=$KEY;" + part))))
        .hasMessageContaining("Part 3");
  }

  private static String signature(CosmosConfig config) {
    return config.credentials().authorizeRead("colls", "dbs/a/colls/b", "today").block();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "AccountEndpoint=$URL;|no AccountKey",
        "AccountEndpoint=$URL;AccountKey=;|no AccountKey",
        "AccountKey=$KEY|no AccountEndpoint",
        "$KEY|no AccountEndpoint",
        "\"AccountEndpoint=$URL;AccountKey=$KEY\"|without quotes",
        "AccountEndpoint=$URL;AccountKey=$KEY\"|not Base64",
        "AccountEndpoint=$URL;AccountKey=$KEY;AccountKey=$KEY|twice",
        "AccountEndpoint=$URL AccountKey=$KEY;AccountKey=$KEY|not an address",
        "AccountEndpoint=$URLAccountKey=$KEY;AccountKey=$KEY|not an address",
        "AccountEndpoint=https://me:$KEY@shop.invalid/;AccountKey=$KEY|not an address",
        "AccountEndpoint=shop.invalid;AccountKey=$KEY|not an address",
        "AccountEndpoint=http://shop.invalid/;AccountKey=$KEY|https://"
      })
  void aBadConnectionStringIsRefusedByItsFaultAndNotShown(String template, String fault) {
    assertThat(refusalOf(() -> CosmosConfig.ofConnectionString(fill(template))))
        .hasMessageContaining(fault);
  }

  @Test
  void aSecretInTheWrongPlaceIsNotShown() {
    String connectionString = fill("AccountEndpoint=$URL;AccountKey=$KEY;");
    var config = CosmosConfig.ofKey(URL, KEY);

    refusalOf(() -> CosmosConfig.ofKey(KEY, KEY));
    refusalOf(() -> CosmosConfig.ofKey(connectionString, KEY));
    refusalOf(() -> CosmosConfig.ofKey(URL, connectionString));
    refusalOf(() -> config.withDatabaseId(connectionString));
    refusalOf(() -> config.withContainerId(KEY));
  }

  @Test
  void idsThatWouldChangeARequestsPathAreRefused() {
    for (String id : List.of("", "a/b", "a?b", "a#b", "a ", "a\nb", "x".repeat(256))) {
      refusalOf(() -> CosmosConfig.ofKey(URL, KEY).withContainerId(id));
    }
  }

  @Test
  void theEmulatorIsKnownByItsPublishedKeyNotByItsAddress() {
    var emulator =
        CosmosConfig.ofKey("http://emulator.invalid:8081", TestConfigurations.MASTER_KEY);

    assertThat(emulator.credentials().isEmulator()).isTrue();
    assertThat(CosmosConfig.ofKey("http://localhost:8081", KEY).credentials().isEmulator())
        .isFalse();
  }

  @Test
  void totalsAreLoggedUnlessSomethingElseIsAskedFor() {
    var config = CosmosConfig.ofKey(URL, KEY);
    var brief = DatabaseOptions.defaults().withTimeout(Duration.ofSeconds(1));

    assertThat(config.options().batching()).hasValue(Batching.log());
    assertThat(config.withOptions(brief).options().batching()).hasValue(Batching.log());
    assertThat(config.withOptions(brief.withBatching(Batching.off())).options().batching())
        .hasValue(Batching.off());
    assertThat(config.withBatching(Batching.memory()).withOptions(brief).options().batching())
        .hasValue(Batching.memory());
  }

  @Test
  void theLeaseIsFifteenSecondsAndNeverZero() {
    var config = CosmosConfig.ofKey(URL, KEY);

    assertThat(Cosmos.store(config).schemaLease()).hasSeconds(15);
    refusalOf(() -> config.withSchemaLease(Duration.ZERO));
  }
}
