package cosmoskv.limits;

import com.google.common.collect.Comparators;
import cosmoskv.Fit;
import cosmoskv.spi.Limits;
import java.time.Duration;

/** The figures of Azure Cosmos DB. */
public final class CosmosLimits {
  /** The most bytes in one logical partition. */
  public static final long PARTITION_BYTES = 20L << 30;

  /** How long the store waits for the answer to one request. */
  public static final Duration REQUEST_TIMEOUT = Duration.ofSeconds(10);

  /**
   * How long the service may hold a request that the client has given up. Nothing recalls one, and
   * the SDK's own figures are the evidence: it allows a gateway 60 s, and retries a replica for as
   * long on a Strong account. The rest is for the replica, which answers within 5 s.
   */
  private static final Duration SERVICE_TIME = Duration.ofSeconds(65);

  /** One transactional batch, less headroom for the service's unpublished accounting. */
  private static final Fit.Size BATCH = new Fit.Size(100, 2_000_000);

  /**
   * Most of the headroom, which a restore may use for a row that has grown since it was written.
   */
  private static final long ITEM_BYTES = 2_090_000;

  private static final int KEYS_PER_READ = 100;
  private static final int SLOTS = 4;

  /** A patch has ten steps, and the version takes two. */
  private static final int COUNTERS_PER_ADD = 8;

  /** What a store declares. Ids are hashed, so only the batch bounds a key. */
  public static final Limits LIMITS =
      new Limits(
          BATCH,
          ITEM_BYTES,
          Integer.MAX_VALUE,
          KEYS_PER_READ,
          SLOTS,
          COUNTERS_PER_ADD,
          true,
          new CosmosSizing());

  private CosmosLimits() {}

  /**
   * How long a write that was sent may still land. A much shorter lease than the default is a
   * test's, whose requests are as quick.
   */
  public static Duration writeHorizon(Duration schemaLease) {
    return Comparators.min(REQUEST_TIMEOUT.plus(SERVICE_TIME), schemaLease.multipliedBy(10));
  }
}
