package cosmoskv.facts;

import com.azure.cosmos.ConsistencyLevel;
import com.azure.cosmos.CosmosClient;
import com.azure.cosmos.CosmosClientBuilder;
import com.azure.cosmos.CosmosContainer;
import com.azure.cosmos.CosmosDatabase;
import com.azure.cosmos.CosmosException;
import com.azure.cosmos.ReadConsistencyStrategy;
import com.azure.cosmos.models.CosmosContainerProperties;
import com.azure.cosmos.models.PartitionKey;
import com.azure.cosmos.models.ThroughputProperties;
import com.fasterxml.jackson.databind.JsonNode;
import cosmoskv.facts.Finding.Verdict;
import java.time.Duration;
import java.util.Locale;
import java.util.UUID;
import java.util.function.Supplier;

/**
 * A throw-away container in which facts are checked, one at a time. It has a database of its own,
 * so it takes no throughput from an application's, and one request removes everything. Any thread
 * may close it at any time.
 */
public final class Sandbox implements AutoCloseable {
  /** The RU/s that a sandbox reserves, unless the account is serverless: the least there is. */
  public static final int THROUGHPUT = 400;

  static final String CONTAINER = "facts";

  private static final int ENTRA_MAY_NOT_MANAGE = 5300;
  private static final int BEING_CREATED = 1013;
  private static final int CREATION_SECONDS = 60;

  /** Lets time pass for the account. */
  public interface Waiter {
    void letPass(Duration duration) throws InterruptedException;
  }

  private final String name = "cosmoskv-verify-" + UUID.randomUUID();
  private final Clients clients;
  private final Waiter waiter;
  private final ConsistencyLevel consistency;
  private final CosmosClient client;
  private boolean mayExist;
  private volatile boolean closed;

  /**
   * Connects, and creates nothing yet.
   *
   * @param account gives a new builder with the endpoint and a credential at each call
   * @throws SandboxException if the account cannot be reached
   */
  public Sandbox(Supplier<CosmosClientBuilder> account, Waiter waiter) {
    this.waiter = waiter;
    clients = new Clients(account);
    try {
      consistency = clients.consistency();
      CosmosClientBuilder builder = clients.builder();
      if (!hasSessions(consistency)) {
        // Every check reads its own writes.
        builder.readConsistencyStrategy(ReadConsistencyStrategy.LATEST_COMMITTED);
      }
      client = builder.buildClient();
    } catch (RuntimeException e) {
      throw new SandboxException("Cannot open the account", e);
    }
  }

  static boolean hasSessions(ConsistencyLevel level) {
    return level != ConsistencyLevel.EVENTUAL && level != ConsistencyLevel.CONSISTENT_PREFIX;
  }

  /** The name of its database. */
  public String name() {
    return name;
  }

  /** The account's default consistency. */
  public ConsistencyLevel consistency() {
    return consistency;
  }

  /**
   * Creates the database and the container. Close the sandbox even if this fails.
   *
   * @throws SandboxException if the account refuses
   */
  public void create() {
    try {
      createDatabase();
      create(Probe.definition(CONTAINER));
    } catch (CosmosException e) {
      throw new SandboxException(
          e.getStatusCode() == 403 && e.getSubStatusCode() == ENTRA_MAY_NOT_MANAGE
              ? "Cosmos DB lets no Microsoft Entra identity create a database or a container through the SDK, whatever its role. Use the connection string, with its key, of this account or of one that is set up alike"
              : "Cannot create the throw-away container",
          e);
    }
  }

  /** Under the monitor, so that a removal cannot overtake it. */
  private synchronized void createDatabase() {
    if (closed) {
      throw new IllegalStateException("The sandbox is closed");
    }
    mayExist = true;
    try {
      try {
        // The containers share this. Without it each would reserve as much for itself.
        client.createDatabase(name, ThroughputProperties.createManualThroughput(THROUGHPUT));
      } catch (CosmosException e) {
        String message = String.valueOf(e.getShortMessage()).toLowerCase(Locale.ROOT);
        if (e.getStatusCode() != 400 || !message.contains("serverless")) {
          throw e;
        }
        client.createDatabase(name);
      }
    } catch (CosmosException e) {
      mayExist = e.getStatusCode() != 401 && e.getStatusCode() != 403;
      throw e;
    }
  }

  /** Creates a container in the database, and waits until it serves. */
  CosmosContainer create(CosmosContainerProperties properties) {
    database().createContainer(properties);
    CosmosContainer container = database().getContainer(properties.getId());
    for (int seconds = 0; ; seconds++) {
      try {
        container.readItem("none", new PartitionKey("none"), JsonNode.class);
        return container;
      } catch (CosmosException e) {
        if (e.getStatusCode() == 404 && e.getSubStatusCode() == 0) {
          return container;
        }
        if (e.getSubStatusCode() != BEING_CREATED || seconds == CREATION_SECONDS) {
          throw e;
        }
      }
      letPass(Duration.ofSeconds(1));
    }
  }

  /** Checks a fact in a partition of its own. A check that {@link #close} cuts short is skipped. */
  public Finding check(ServiceFact fact) {
    clients.takeCharge();
    try {
      fact.run(this);
      return new Finding(Verdict.HOLDS, "", clients.takeCharge());
    } catch (RuntimeException e) {
      Verdict verdict = closed || e instanceof Expect.Skipped ? Verdict.SKIPPED : Verdict.FAILS;
      String reason =
          closed
              ? "the sandbox is closed"
              : e instanceof Expect.Unmet
                  ? String.valueOf(e.getMessage())
                  : SandboxException.describe(e);
      return new Finding(verdict, reason, clients.takeCharge());
    }
  }

  CosmosDatabase database() {
    return client.getDatabase(name);
  }

  /** For a client with other settings or another session. Its charges count too. */
  CosmosClientBuilder anotherClient() {
    return clients.builder();
  }

  /** Counts the charge for a {@code readMany}. Every other is counted without this. */
  void charge(double requestUnits) {
    clients.add(requestUnits);
  }

  void letPass(Duration duration) {
    try {
      waiter.letPass(duration);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new Expect.Skipped("the wait was interrupted");
    }
  }

  /**
   * Removes the database with all that is in it, and closes the client.
   *
   * @throws SandboxException if the database may be left
   */
  @Override
  public synchronized void close() {
    if (closed) {
      return;
    }
    closed = true;
    // The SDK sends nothing for a thread that is interrupted.
    boolean interrupted = Thread.interrupted();
    try (client) {
      for (int attemptsLeft = 3; mayExist; ) {
        try {
          database().delete();
          mayExist = false;
        } catch (RuntimeException e) {
          mayExist = !(e instanceof CosmosException answer && answer.getStatusCode() == 404);
          if (mayExist && --attemptsLeft == 0) {
            throw new SandboxException(
                "Delete the database "
                    + name
                    + " yourself, since its throughput is billed while it exists. Removing it failed",
                e);
          }
        }
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
