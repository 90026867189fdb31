package cosmoskv.facts;

import com.azure.cosmos.ConsistencyLevel;
import com.azure.cosmos.CosmosAsyncClient;
import com.azure.cosmos.CosmosClientBuilder;
import com.azure.cosmos.CosmosDiagnosticsContext;
import com.azure.cosmos.ThrottlingRetryOptions;
import com.azure.cosmos.models.CosmosBatch;
import com.azure.cosmos.models.CosmosClientTelemetryConfig;
import com.azure.cosmos.models.PartitionKey;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.DoubleAdder;
import java.util.function.Supplier;

/** Makes clients of one account, and adds up what it charges them for items. */
final class Clients {
  private final Supplier<CosmosClientBuilder> account;
  private final DoubleAdder charged = new DoubleAdder();

  Clients(Supplier<CosmosClientBuilder> account) {
    this.account = account;
  }

  /** Connects as the store does, and waits out throttling. */
  CosmosClientBuilder builder() {
    return account
        .get()
        .gatewayMode()
        .endpointDiscoveryEnabled(false)
        .throttlingRetryOptions(
            new ThrottlingRetryOptions()
                .setMaxRetryAttemptsOnThrottledRequests(100)
                .setMaxRetryWaitTime(Duration.ofMinutes(2)))
        .clientTelemetryConfig(
            new CosmosClientTelemetryConfig().diagnosticsHandler((done, trace) -> count(done)));
  }

  /** The SDK's diagnostics count a {@code readMany} twice, so its caller adds that charge. */
  private void count(CosmosDiagnosticsContext done) {
    if (done.getResourceType().equals("Document") && !"readMany".equals(done.getOperationId())) {
      add(done.getTotalRequestCharge());
    }
  }

  void add(double requestUnits) {
    charged.add(requestUnits);
  }

  /** The request units since the last call, to hundredths. */
  double takeCharge() {
    return Math.round(charged.sumThenReset() * 100) / 100.0;
  }

  /** The SDK tells the account's default only as the level of a write. This one is never sent. */
  ConsistencyLevel consistency() {
    AtomicReference<ConsistencyLevel> level = new AtomicReference<>();
    try (CosmosAsyncClient client =
        builder()
            .addOperationPolicy(
                write -> level.set(write.getDiagnosticsContext().getEffectiveConsistencyLevel()))
            .buildAsyncClient()) {
      var unused =
          client
              .getDatabase("none")
              .getContainer("none")
              .executeCosmosBatch(CosmosBatch.createCosmosBatch(PartitionKey.NONE));
    }
    return Objects.requireNonNull(level.get(), "the account's consistency");
  }
}
