package cosmoskv.cosmos;

import static java.util.Objects.requireNonNullElse;

import com.azure.cosmos.ConnectionMode;
import com.azure.cosmos.ConsistencyLevel;
import com.azure.cosmos.CosmosAsyncContainer;
import com.azure.cosmos.CosmosDiagnosticsContext;
import com.azure.cosmos.CosmosOperationPolicy;
import com.azure.cosmos.CosmosRequestContext;
import com.azure.cosmos.ReadConsistencyStrategy;
import com.azure.cosmos.models.CosmosBatch;
import com.azure.cosmos.models.CosmosBatchRequestOptions;
import com.azure.cosmos.models.CosmosItemRequestOptions;
import com.azure.cosmos.models.CosmosOperationDetails;
import com.azure.cosmos.models.CosmosRequestOptions;
import com.azure.cosmos.models.PartitionKey;
import com.fasterxml.jackson.databind.node.ObjectNode;
import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Sees each item operation before it is sent. That is the SDK's only public way to learn the
 * account's consistency, and to ask for the items in the answer to just one batch. It also gives
 * every read its consistency, so that none is weak by omission.
 */
final class ClientPolicy implements CosmosOperationPolicy {
  /** The keywords of a read that may be stale. */
  static final Set<String> STALE = Set.of("cosmoskv-stale");

  /** Those of a strong read. */
  static final Set<String> STRONG = Set.of();

  private static final String BODIES = "cosmoskv-bodies";
  private static final String REHEARSAL = "cosmoskv-rehearsal";
  private static final List<ConsistencyLevel> FROM_STRONGEST =
      List.of(
          ConsistencyLevel.STRONG,
          ConsistencyLevel.BOUNDED_STALENESS,
          ConsistencyLevel.SESSION,
          ConsistencyLevel.CONSISTENT_PREFIX,
          ConsistencyLevel.EVENTUAL);

  private final boolean exempt;
  private final boolean ownsSession;
  private volatile ConsistencyLevel account = ConsistencyLevel.STRONG;

  /** A client that makes no writes has no session to read by, so {@code ownsSession} is false. */
  ClientPolicy(Credentials credentials, boolean ownsSession) {
    exempt = credentials.isEmulator();
    this.ownsSession = ownsSession;
  }

  static CosmosBatchRequestOptions batchOptions(boolean withBodies) {
    var options = new CosmosBatchRequestOptions();
    return withBodies ? options.setKeywordIdentifiers(Set.of(BODIES)) : options;
  }

  /**
   * The account's default, once a rehearsal has passed. The emulator's one replica counts as
   * Strong.
   */
  ConsistencyLevel account() {
    return account;
  }

  /** Whether a read can be had for less that still shows this client's own writes. */
  boolean relaxes() {
    return !exempt && !isWeaker(account, ConsistencyLevel.SESSION);
  }

  /** Whether the account's own level reads from one replica, so that a quorum must be asked for. */
  boolean asksForQuorum() {
    return isWeaker(account, ConsistencyLevel.BOUNDED_STALENESS);
  }

  /** Ends a rehearsal that has passed. */
  private static final class Rehearsed extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  /**
   * Throws now what the first write or read would, and sends nothing. A batch meets its policies as
   * it is assembled; a read only when subscribed to, so this policy has to stop it.
   */
  static void rehearse(CosmosAsyncContainer container) {
    var unused = container.executeCosmosBatch(CosmosBatch.createCosmosBatch(PartitionKey.NONE));
    var options = new CosmosItemRequestOptions().setKeywordIdentifiers(Set.of(REHEARSAL));
    container
        .readItem(REHEARSAL, PartitionKey.NONE, options, ObjectNode.class)
        .onErrorComplete(Rehearsed.class)
        .block();
  }

  @Override
  public void process(CosmosOperationDetails operation) {
    CosmosRequestContext request = operation.getRequestContext();
    CosmosDiagnosticsContext context = operation.getDiagnosticsContext();
    Set<String> keywords = requireNonNullElse(request.getKeywordIdentifiers(), STRONG);
    if (context.getOperationType().equals("Batch")) {
      // A write's effective level is always the account's default.
      account = exempt ? account : context.getEffectiveConsistencyLevel();
      if (keywords.contains(BODIES)) {
        operation.setRequestOptions(
            new CosmosRequestOptions().setContentResponseOnWriteEnabled(true));
      }
    } else if (!exempt) {
      requireStrongClient(request, context);
      operation.setRequestOptions(
          ownsSession && keywords.equals(STALE) ? stale(context) : strong());
    }
    if (keywords.contains(REHEARSAL)) {
      requireGateway(context);
      throw new Rehearsed();
    }
  }

  /**
   * The account's level is asked for outright, so that an account which is lowered later refuses
   * point reads.
   */
  private CosmosRequestOptions strong() {
    var options = new CosmosRequestOptions();
    return asksForQuorum()
        ? options.setReadConsistencyStrategy(ReadConsistencyStrategy.LATEST_COMMITTED)
        : options.setConsistencyLevel(account);
  }

  /**
   * The SDK sends no query's own level, and lets a strategy in the client options win over a level.
   * In both cases it takes a strategy to relax the read.
   */
  private CosmosRequestOptions stale(CosmosDiagnosticsContext context) {
    var options =
        new CosmosRequestOptions()
            .setConsistencyLevel(relaxes() ? ConsistencyLevel.SESSION : account);
    boolean levelWillDo =
        context.getOperationType().equals("Read")
            && context.getEffectiveReadConsistencyStrategy()
                != ReadConsistencyStrategy.LATEST_COMMITTED;
    return levelWillDo
        ? options
        : options.setReadConsistencyStrategy(
            relaxes() ? ReadConsistencyStrategy.SESSION : ReadConsistencyStrategy.EVENTUAL);
  }

  private void requireStrongClient(CosmosRequestContext request, CosmosDiagnosticsContext context) {
    requireStrong(context.getEffectiveConsistencyLevel());
    requireStrong(request.getConsistencyLevel());
    requireStrong(context.getEffectiveReadConsistencyStrategy());
    requireStrong(request.getReadConsistencyStrategy());
  }

  private void requireStrong(@Nullable Enum<?> setting) {
    ReadConsistencyStrategy strongest =
        account == ConsistencyLevel.STRONG
            ? ReadConsistencyStrategy.GLOBAL_STRONG
            : ReadConsistencyStrategy.LATEST_COMMITTED;
    boolean suits =
        setting instanceof ConsistencyLevel level
            ? !isWeaker(level, account)
            : setting == null || setting == strongest || setting == ReadConsistencyStrategy.DEFAULT;
    if (!suits) {
      throw new DatabaseException(
          Reason.INVALID_CONFIGURATION,
          "The client options ask for %s reads, and the library must choose for each read. Remove consistencyLevel and readConsistencyStrategy from them"
              .formatted(setting));
    }
  }

  private static boolean isWeaker(ConsistencyLevel level, ConsistencyLevel other) {
    return FROM_STRONGEST.indexOf(level) > FROM_STRONGEST.indexOf(other);
  }

  /** In direct mode the diagnostics mix a write's attempts with look-ups of addresses. */
  private static void requireGateway(CosmosDiagnosticsContext context) {
    if (ConnectionMode.DIRECT.toString().equalsIgnoreCase(context.getConnectionMode())) {
      throw new DatabaseException(
          Reason.INVALID_CONFIGURATION,
          "The client options ask for direct mode, in which a write that was refused cannot be told from one that was sent twice. Remove directMode from them");
    }
  }
}
