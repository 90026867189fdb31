package cosmoskv.cosmos;

import com.azure.cosmos.ConsistencyLevel;
import com.fasterxml.jackson.databind.JsonNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.spi.Call;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The account's regions, which matter in two cases. A quorum read is strong only in an account's
 * one write region. And an SDK that may fail over by partition sends a write again after a
 * time-out. Otherwise they are never read; if they are, they are read anew each minute, and no call
 * waits for that.
 */
final class Topology {
  private static final long REFRESH_NANOS = Duration.ofMinutes(1).toNanos();

  /** What stands in for an account that cannot be read: the worst. */
  private static final Regions UNKNOWN = new Regions(false, true);

  private record Regions(boolean single, boolean failOverByPartition) {
    static Regions of(JsonNode account) {
      return new Regions(
          account.path("readableLocations").size() == 1
              && !account.path("enableMultipleWriteLocations").asBoolean(),
          account.path("enablePerPartitionFailoverBehavior").asBoolean());
    }
  }

  private final CosmosConfig config;
  private final Requests requests;
  private final AtomicLong lastRead = new AtomicLong();
  private volatile @Nullable Regions regions;
  private volatile boolean resendsWrites;

  Topology(CosmosConfig config, Requests requests) {
    this.config = config;
    this.requests = requests;
  }

  /** Starts the client, and refuses an account on which no read would be strong. */
  @CanIgnoreReturnValue
  ClientPolicy admit(Call call) {
    LazyClient.Started client = requests.started(call);
    ConsistencyLevel level = client.policy().account();
    if (level == ConsistencyLevel.STRONG && !client.discovers()) {
      return client.policy();
    }
    Regions known = regions(call, level);
    resendsWrites = client.discovers() && known.failOverByPartition();
    if (level != ConsistencyLevel.STRONG && !known.single()) {
      regions = null;
      throw refusal(level, "it has several regions, or takes writes in several");
    }
    return client.policy();
  }

  /** Whether the SDK may send a write twice, as far as {@link #admit} has found. */
  boolean resendsWrites() {
    return resendsWrites;
  }

  private Regions regions(Call call, ConsistencyLevel level) {
    Regions known = regions;
    long now = config.options().environment().nanos();
    long last = lastRead.get();
    if (known == null) {
      known = read(call, level);
      lastRead.set(now);
      regions = known;
    } else if (now - last >= REFRESH_NANOS && lastRead.compareAndSet(last, now)) {
      var unused =
          Rest.account(config)
              .onErrorComplete()
              .subscribe(account -> regions = Regions.of(account));
    }
    return known;
  }

  private Regions read(Call call, ConsistencyLevel level) {
    try {
      JsonNode account = requests.await(call, Rest.account(config));
      call.charge(1, 0, 0, 0);
      return Regions.of(account);
    } catch (ExecutionException e) {
      if (level == ConsistencyLevel.STRONG) {
        return UNKNOWN;
      }
      String fault =
          "Cannot read the regions of %s, which an account at %s consistency needs. That request goes through the JDK's HTTP client, and so by the JVM's proxy and trust settings";
      throw new DatabaseException(
          Reason.UNAVAILABLE, fault.formatted(config.endpoint(), level), e.getCause());
    }
  }

  /** The clients go with it, since only new ones would see that the account has been put right. */
  DatabaseException refusal(ConsistencyLevel level, String cause) {
    requests.restart();
    return new DatabaseException(
        Reason.INVALID_CONFIGURATION,
        "The account's default consistency is %s and %s, so transactions need Strong. Run: az cosmosdb update --name %s --resource-group GROUP --default-consistency-level Strong"
            .formatted(level, cause, config.credentials().accountName()));
  }
}
