package cosmoskv.cosmos;

import static org.assertj.core.api.Assertions.assertThat;

import com.azure.core.credential.AccessToken;
import com.azure.core.credential.TokenCredential;
import com.azure.cosmos.ConsistencyLevel;
import com.azure.cosmos.CosmosClientBuilder;
import com.azure.cosmos.ReadConsistencyStrategy;
import com.google.common.base.Throwables;
import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.simulator.Consistency;
import cosmoskv.simulator.CosmosSimulator;
import cosmoskv.simulator.Fault;
import cosmoskv.simulator.RequestKind;
import cosmoskv.spi.Call;
import cosmoskv.spi.ItemOp;
import cosmoskv.spi.ItemRange;
import cosmoskv.spi.KeyValueStore;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import reactor.netty.http.HttpResources;

class ClientStartTest extends StoreFixture {
  private static final TokenCredential FAKE =
      request -> Mono.just(new AccessToken("fake", OffsetDateTime.now(ZoneOffset.UTC).plusDays(1)));

  /** Only the largest partitions have a size. */
  private static ItemOp large() {
    return new ItemOp.Create(item("a", Map.of("text", "x".repeat(50_000))));
  }

  private static void use(KeyValueStore fresh) {
    fresh.get(Call.start(), "", List.of(key("a")));
  }

  private static DatabaseException firstUseOf(CosmosConfig other) {
    try (var fresh = new CosmosStore(other)) {
      return failureOf(() -> use(fresh));
    }
  }

  @Test
  void nothingIsSentBeforeTheFirstUseOrAfterClosing() {
    var fresh = new CosmosStore(config);
    assertThat(fresh.id()).contains("hot_updater_v1");
    fresh.close();
    fresh.close();

    assertThat(failureOf(() -> use(fresh)).reason()).isEqualTo(Reason.CLOSED);
    assertThat(simulator.requests()).isEmpty();
  }

  @Test
  void aWeakAccountOfTwoRegionsIsRefusedUntilItIsStrong() {
    simulator.settings().consistency(Consistency.SESSION).regions(2);
    try (var fresh = new CosmosStore(config.withContainerId("other"))) {
      var failure = failureOf(() -> fresh.prepare(Call.start()));

      assertThat(failure.reason()).isEqualTo(Reason.INVALID_CONFIGURATION);
      assertThat(failure)
          .hasMessageContainingAll(
              "Session", "az cosmosdb update", "--default-consistency-level Strong");
      assertThat(simulator.requests()).allMatch(r -> r.kind() == RequestKind.METADATA_READ);

      simulator.settings().consistency(Consistency.STRONG);
      fresh.prepare(Call.start());
    }
  }

  @Test
  void aStrongClientDoesNotExcuseAWeakAccount() {
    simulator.settings().consistency(Consistency.EVENTUAL).multipleWriteRegions(true);
    var strong = config.withClientOptions(b -> b.consistencyLevel(ConsistencyLevel.STRONG));

    assertThat(firstUseOf(strong)).hasMessageContaining("az cosmosdb update");
  }

  @Test
  void weakClientOptionsAreRefusedBeforeAWriteToo() {
    List<Consumer<CosmosClientBuilder>> hooks =
        List.of(
            builder -> builder.consistencyLevel(ConsistencyLevel.SESSION),
            builder -> builder.readConsistencyStrategy(ReadConsistencyStrategy.EVENTUAL));
    for (var hook : hooks) {
      try (var fresh = new CosmosStore(config.withClientOptions(hook))) {
        var failure = failureOf(() -> fresh.write(Call.start(), "", List.of(create("a")), null));

        assertThat(failure.reason()).isEqualTo(Reason.INVALID_CONFIGURATION);
        assertThat(failure).hasMessageContaining("client options");
      }
    }
    assertThat(sent()).isEmpty();
  }

  @Test
  void aWrongKeyIsDeniedAndNotShown() {
    String wrong = Base64.getEncoder().encodeToString(new byte[64]);

    var failure = firstUseOf(CosmosConfig.ofKey(simulator.endpoint(), wrong));

    assertThat(failure.reason()).isEqualTo(Reason.ACCESS_DENIED);
    assertThat(Throwables.getStackTraceAsString(failure)).doesNotContain(wrong);
  }

  @Test
  void anIdentityIsToldWhichRoleItNeedsAndWorksOnceItHasIt() {
    write(large());
    simulator.settings().entraRoleAssigned(false);
    try (var fresh = new CosmosStore(CosmosConfig.ofCredential(simulator.endpoint(), FAKE))) {
      var failure = failureOf(() -> use(fresh));
      assertThat(failure.reason()).isEqualTo(Reason.ACCESS_DENIED);
      assertThat(failure).hasMessageContaining("Cosmos DB Built-in Data Contributor");

      simulator.settings().entraRoleAssigned(true);
      assertThat(fresh.get(Call.start(), partition, List.of(key("a")))).hasSize(1);
      assertThat(fresh.size(Call.start(), partition)).isPresent();
    }
  }

  @Test
  void aCredentialWithoutATokenIsDenied() {
    TokenCredential signedOut = request -> Mono.error(new IllegalStateException("signed out"));

    var failure = firstUseOf(CosmosConfig.ofCredential(simulator.endpoint(), signedOut));

    assertThat(failure.reason()).isEqualTo(Reason.ACCESS_DENIED);
    assertThat(failure).hasMessageContaining("gave no token");
  }

  @Test
  void aCredentialThatKnowsOnlyTheGeneralScopeWorks() {
    write(large());
    TokenCredential general =
        request ->
            request.getScopes().get(0).contains("cosmos.azure.com")
                ? FAKE.getToken(request)
                : Mono.error(new IllegalStateException("AADSTS500011: not in the tenant"));

    try (var fresh = new CosmosStore(CosmosConfig.ofCredential(simulator.endpoint(), general))) {
      assertThat(fresh.get(Call.start(), partition, List.of(key("a")))).hasSize(1);
      assertThat(fresh.size(Call.start(), partition)).isPresent();
    }
  }

  @Test
  void aTokenEndpointThatCannotBeReachedIsUnavailable() {
    TokenCredential cutOff =
        request -> Mono.error(new UncheckedIOException(new ConnectException()));

    var failure = firstUseOf(CosmosConfig.ofCredential(simulator.endpoint(), cutOff));

    assertThat(failure.reason()).isEqualTo(Reason.UNAVAILABLE);
    assertThat(failure).hasMessageContaining("token endpoint");
  }

  @Test
  void directModeIsRefused() {
    var failure = firstUseOf(config.withClientOptions(CosmosClientBuilder::directMode));

    assertThat(failure.reason()).isEqualTo(Reason.INVALID_CONFIGURATION);
    assertThat(failure).hasMessageContaining("directMode");
    assertThat(sent()).isEmpty();
  }

  @Test
  void aCallOnAnEventLoopIsRefusedUnsent() throws Exception {
    var loop = HttpResources.get().onServer(false).next();

    var failure = loop.submit(() -> failureOf(() -> write(create("a")))).get();

    assertThat(failure.reason()).isEqualTo(Reason.INVALID_CONFIGURATION);
    assertThat(failure).hasMessageContaining("boundedElastic");
    assertThat(sent()).isEmpty();
    Mono.fromRunnable(() -> write(create("a"))).subscribeOn(Schedulers.boundedElastic()).block();
    assertThat(sent()).containsExactly("BATCH [Create]");
  }

  @Test
  void aLocaleWithItsOwnDigitsIsNamedWithTheSwitch() {
    Locale before = Locale.getDefault(Locale.Category.FORMAT);
    Locale.setDefault(Locale.Category.FORMAT, Locale.forLanguageTag("fa-IR"));
    try (var fresh = new CosmosStore(config)) {
      var range = new ItemRange("t", ItemRange.BY_KEY, "a", "z", false, 5);
      List<ThrowingCallable> uses =
          List.of(
              () -> use(fresh),
              () -> fresh.write(Call.start(), partition, List.of(create("a")), null),
              () -> fresh.scan(Call.start(), partition, range));

      assertThat(uses.stream().map(StoreFixture::failureOf).filter(Objects::nonNull))
          .isNotEmpty()
          .allSatisfy(
              failure -> {
                assertThat(failure.reason()).isEqualTo(Reason.INVALID_CONFIGURATION);
                assertThat(failure).hasMessageContainingAll("fa_IR", "-Duser.language.format=en");
              });
    } finally {
      Locale.setDefault(Locale.Category.FORMAT, before);
    }
  }

  @Test
  void anAccountThatRefusesConnectionsIsUnavailable() {
    CosmosSimulator gone = CosmosSimulator.start();
    gone.close();

    var failure = firstUseOf(CosmosConfig.ofConnectionString(gone.connectionString()));

    assertThat(failure.reason()).isEqualTo(Reason.UNAVAILABLE);
    assertThat(failure).hasMessageContainingAll(gone.endpoint(), "ConnectException");
  }

  @Test
  void aSlowStartHoldsNoCallPastItsDeadlineAndSendsNoWrite() {
    simulator.faults().add(Fault.stall().on(RequestKind.METADATA_READ));
    try (var fresh = new CosmosStore(config)) {
      Call brief = callOf(Duration.ofMillis(200));

      assertThat(failureOf(() -> fresh.write(brief, "", List.of(create("a")), null)).reason())
          .isEqualTo(Reason.DEADLINE_EXCEEDED);
      simulator.faults().clear();
      simulator.faults().releaseHeld();
      use(fresh);
      assertThat(sent()).containsExactly("READ");
    }
  }
}
