package cosmoskv.suites.totals;

import static cosmoskv.suites.totals.Depot.FILL;
import static cosmoskv.suites.totals.Depot.PARCELS;
import static cosmoskv.suites.totals.Shop.NOW;
import static cosmoskv.suites.totals.Shop.RARELY;
import static org.assertj.core.api.Assertions.assertThat;

import cosmoskv.Batching;
import cosmoskv.Database;
import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.Write;
import cosmoskv.insights.Fill;
import cosmoskv.insights.Totals;
import cosmoskv.spi.Environment;
import cosmoskv.suites.backend.Backend;
import cosmoskv.suites.totals.Depot.Parcel;
import cosmoskv.testkit.Fault;
import cosmoskv.testkit.FaultyStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Fills that crash, lose replies and meet other processes, on both kinds of snapshot. */
class FillRaceTest {
  private static final Duration LEASE = Duration.ofSeconds(15);

  /** Others then rest, as they outpace a chase that reads seven rows at a time. */
  private static final int BUSY_REQUESTS = 400;

  /** The processes of one seed. Others act between any two requests of a fill. */
  private static final class Race implements Environment {
    private final Shop shop = Depot.on(Backend.MEMORY);
    private final SplittableRandom random;
    private final boolean leased;
    private final List<FaultyStore> connections = new ArrayList<>();
    private final List<Database> writers = new ArrayList<>();
    private final List<String> parcels = new ArrayList<>();
    private final Fill fill;
    private int ids;
    private int rivals = 2;

    Race(int seed) {
      random = new SplittableRandom(seed);
      leased = seed % 2 == 0;
      writers.add(connect(RARELY).db());
      writers.add(connect(Batching.off()).db());
      boolean holding = seed % 4 < 2;
      if (holding) {
        writers.add(connect(Batching.memory().every(Duration.ofDays(1))).db());
        writers.add(connect(Batching.memory().every(Duration.ofDays(1))).db());
      }
      // A delete that is still held looks like history to the guard.
      fill = holding ? FILL.lowering() : FILL;
      for (int i = 0; i < 15; i++) {
        writers.get(0).insert(PARCELS, parcel(newParcel()));
        writers.get(0).insert("scans", Depot.scan("s" + ids++, place(), "old" + i % 4));
      }
      IntStream.range(0, 15).forEach(i -> event());
    }

    private Shop.Client connect(Batching batching) {
      Shop.Client client =
          Depot.open(
              shop,
              this,
              batching,
              faults -> {
                faults.batchesOf(8).pagesOf(7);
                if (leased) {
                  faults.likeCosmos(LEASE);
                }
              });
      connections.add(client.faults());
      return client;
    }

    private String newParcel() {
      parcels.add("p" + ids++);
      return parcels.get(parcels.size() - 1);
    }

    private String place() {
      return "place" + random.nextInt(9);
    }

    private Parcel parcel(String id) {
      return new Parcel(
          id, place(), random.nextInt(900), NOW.minus(Duration.ofDays(random.nextInt(2))));
    }

    private Database anyWriter() {
      return writers.get(random.nextInt(writers.size()));
    }

    private void event() {
      switch (random.nextInt(4)) {
        case 0 -> Depot.put(anyWriter(), parcel(newParcel()));
        case 1 -> Depot.put(anyWriter(), parcel(parcels.get(random.nextInt(parcels.size()))));
        case 2 -> {
          newParcel();
          Depot.remove(anyWriter(), parcels.remove(random.nextInt(parcels.size())));
        }
        default ->
            Depot.add(anyWriter(), Depot.scan("s" + ids++, place(), "u" + random.nextInt(5)));
      }
    }

    private void meanwhile() {
      int choice = random.nextInt(100);
      if (choice < 16) {
        IntStream.range(0, choice < 4 ? 6 : 1).forEach(i -> event());
      } else if (choice < 24) {
        Shop.Client compactor = connect(RARELY);
        compactor.faults().crashAfter(random.nextInt(4, 12));
        completes(compactor.totals()::compact);
      } else if (choice < 26) {
        Totals.of(anyWriter()).flush();
      } else if (choice < 30) {
        connections.get(random.nextInt(connections.size())).deliverLate();
      } else if (choice == 30 && rivals-- > 0) {
        tryToFill(random.nextInt(150));
      }
    }

    boolean tryToFill(int requests) {
      Shop.Client filler = connect(RARELY);
      var sent = new AtomicInteger();
      filler
          .faults()
          .crashAfter(requests)
          .atRate(Fault.DROP_REPLY, 0.1)
          .atRate(Fault.COMMIT_LATE, 0.1)
          .atRate(Fault.FAIL_BEFORE_COMMIT, 0.05)
          .atRate(Fault.THROTTLE, 0.02)
          .beforeEachRequest(
              request -> {
                if (sent.incrementAndGet() <= BUSY_REQUESTS) {
                  meanwhile();
                }
              });
      return completes(() -> filler.totals().fill(fill));
    }

    void deliverAll() {
      for (FaultyStore connection : connections) {
        while (connection.deliverLate()) {}
      }
    }

    /** A store that leases schemas applies no write after its horizon. */
    @Override
    public void sleep(Duration duration) throws InterruptedException {
      if (duration.compareTo(LEASE) >= 0) {
        deliverAll();
      }
      shop.environment.sleep(duration);
    }

    @Override
    public long millis() {
      return shop.environment.millis();
    }

    @Override
    public long nanos() {
      return shop.environment.nanos();
    }

    @Override
    public long random() {
      return shop.environment.random();
    }
  }

  /** False if the process has crashed, or given up. A rival's waiting uses up its deadlines. */
  private static boolean completes(Runnable work) {
    try {
      work.run();
      return true;
    } catch (DatabaseException e) {
      if (e.reason().category() == DatabaseException.Category.TRY_LATER
          || e.reason() == Reason.CONFLICT
          || e.reason() == Reason.BACKEND_FAILURE) {
        return false;
      }
      throw e;
    }
  }

  static IntStream seeds() {
    return IntStream.range(3, Integer.getInteger("cosmoskv.fillSeeds", 80));
  }

  @Tag("long")
  @ParameterizedTest
  @MethodSource("seeds")
  void firstFillThatReturns_withMoreSeeds(int seed) {
    firstFillThatReturns_leavesWhatADirectCountGives(seed);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2})
  void firstFillThatReturns_leavesWhatADirectCountGives(int seed) {
    var race = new Race(seed);

    boolean filled = false;
    for (int run = 1; run <= 20 && !filled; run++) {
      filled = race.tryToFill(run <= 2 ? race.random.nextInt(200) : Integer.MAX_VALUE);
    }
    race.deliverAll();
    race.event();
    race.writers.forEach(writer -> Totals.of(writer).flush());

    Database db = race.writers.get(0);
    assertThat(filled).isTrue();
    assertThat(Depot.totals(db)).isEqualTo(Depot.counted(db));
  }

  /**
   * The moves cancel out, so the round writes no total, and only its missing items show its end.
   */
  @Test
  void roundThatStopsAtEachRequest_justBeforeTheSnapshot_countsOnce() {
    var compacted = new AtomicBoolean();
    for (int requests = 0; !compacted.get(); requests++) {
      Shop shop = Depot.on(Backend.MEMORY);
      Database db = Depot.open(shop, RARELY);
      IntStream.range(0, 3).forEach(i -> Depot.put(db, Depot.parcel("p", "at" + i)));
      Totals.of(db).compact();
      Shop.Client compactor =
          Depot.open(shop, shop.environment, RARELY, faults -> faults.batchesOf(8));
      compactor.faults().crashAfter(requests);
      Shop.Client filler = Depot.open(shop, shop.environment, RARELY, faults -> {});
      var commits = new AtomicInteger();
      filler
          .faults()
          .afterEachCommit(
              request -> {
                // After the notice comes the permit, and then the snapshot.
                if (commits.incrementAndGet() == 2) {
                  for (int i = 0; i < 12; i++) {
                    shop.environment.advance(Duration.ofMillis(1));
                    Depot.put(db, Depot.parcel("p", "at" + i % 3));
                  }
                  compacted.set(completes(compactor.totals()::compact));
                }
              });

      assertThat(filler.totals().fill(FILL).totalsChanged())
          .as("after %s requests", requests)
          .isZero();
      assertThat(commits).hasValueGreaterThan(2);
    }
  }

  /** Names this long make two chunks of 80 totals. */
  @Tag("long")
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void crashAtEachRequest_andARerun_countOnce(boolean leased) {
    String far = "far ".repeat(450);
    boolean filled = false;
    for (int requests = 0; !filled; requests++) {
      Shop shop = Depot.on(Backend.MEMORY);
      Consumer<FaultyStore> kind = leased ? faults -> faults.likeCosmos(LEASE) : faults -> {};
      Database db = Depot.open(shop, shop.environment, RARELY, kind).db();
      db.write(
          IntStream.range(0, 80)
              .mapToObj(i -> Write.insert("scans", Depot.scan("s" + i, far + i, "ann")))
              .toList());
      Shop.Client crashing = Depot.open(shop, shop.environment, RARELY, kind);
      crashing.faults().crashAfter(requests);

      filled = completes(() -> crashing.totals().fill(FILL));
      Depot.add(db, Depot.scan("live", far + 7, "bob"));
      Totals.of(db).fill(FILL);

      assertThat(Depot.totals(db)).as("after %s requests", requests).isEqualTo(Depot.counted(db));
    }
  }
}
