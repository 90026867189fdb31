package cosmoskv.testkit;

import static cosmoskv.testkit.Cases.catches;

import cosmoskv.Fit;
import cosmoskv.Key;
import cosmoskv.StoredRow;
import cosmoskv.limits.CosmosLimits;
import cosmoskv.memory.Memory;
import cosmoskv.spi.Batch;
import cosmoskv.spi.Call;
import cosmoskv.spi.DatabaseAdapter;
import cosmoskv.spi.Environment;
import cosmoskv.spi.Op;
import cosmoskv.spi.Range;
import cosmoskv.spi.Range.Bound;
import cosmoskv.spi.TableLayout;
import cosmoskv.spi.WriteResult;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** The suite has teeth: each adapter has one flaw, and the named case must fail on it. */
class BrokenAdaptersTest {
  private static Conformance broken(UnaryOperator<DatabaseAdapter> flaw) {
    return Conformance.ofAdapter(environment -> flaw.apply(Memory.referenceAdapter(environment)));
  }

  private static Conformance asking(UnaryOperator<Range> change) {
    return broken(
        sound ->
            new ForwardingAdapter(sound) {
              @Override
              public List<StoredRow> query(Call call, TableLayout table, Range range) {
                return super.query(call, table, change.apply(range));
              }
            });
  }

  private static Conformance rewriting(BiFunction<DatabaseAdapter, Op, Op> change) {
    return broken(
        sound ->
            new ForwardingAdapter(sound) {
              @Override
              public WriteResult write(Call call, Batch batch) {
                List<Op> ops = batch.ops().stream().map(op -> change.apply(sound, op)).toList();
                return super.write(call, new Batch(ops, batch.stamp(), batch.fence()));
              }
            });
  }

  /** Renews a patch's guard whenever the stored row has the same version number. */
  private static Op byNumberAlone(DatabaseAdapter sound, Op op) {
    if (op instanceof Op.Patch patch) {
      return sound
          .get(Call.start(), op.table(), List.of(op.key()))
          .get(0)
          .filter(row -> row.version().number() == patch.previous().version().number())
          .<Op>map(row -> new Op.Patch(op.table(), row, patch.set()))
          .orElse(op);
    }
    return op;
  }

  @TestFactory
  Stream<DynamicTest> reads() {
    return Stream.of(
        catches(
            "answers a repeated key once",
            "getAnswersEachKeyInItsPlace",
            broken(
                sound ->
                    new ForwardingAdapter(sound) {
                      @Override
                      public List<Optional<StoredRow>> get(
                          Call call, TableLayout table, List<Key> keys) {
                        return super.get(call, table, keys.stream().distinct().toList());
                      }
                    })),
        catches(
            "ranks text as UTF-16",
            "textRanksAsUtf8",
            broken(
                sound ->
                    new ForwardingAdapter(sound) {
                      @Override
                      public List<StoredRow> query(Call call, TableLayout table, Range range) {
                        return super.query(call, table, range).stream()
                            .sorted(
                                Comparator.comparing(
                                    row ->
                                        table
                                            .positionOf(row, range.index())
                                            .get()
                                            .values()
                                            .get(0)
                                            .toString()))
                            .toList();
                      }
                    })),
        catches(
            "gives short results",
            "limitIsFilledAcrossNativePages",
            asking(
                range ->
                    new Range(
                        range.index(),
                        range.eq(),
                        range.lower(),
                        range.upper(),
                        range.descending(),
                        Math.min(2, range.limit())))),
        catches(
            "takes every lower bound as inclusive",
            "boundTakesOrLeavesAllThatStartWithIt",
            asking(
                r ->
                    new Range(
                        r.index(),
                        r.eq(),
                        r.lower() == null ? null : new Bound(r.lower().prefix(), true),
                        r.upper(),
                        r.descending(),
                        r.limit()))),
        catches(
            "expires rows a millisecond late",
            "rowIsAbsentFromTheMillisecondOfItsExpiry",
            Conformance.ofAdapter(
                environment ->
                    Memory.referenceAdapter(
                        Environment.withClock(
                            () -> Instant.ofEpochMilli(environment.millis() - 1))))),
        catches(
            "has one partition",
            "keysAndUniqueValuesHoldWithinAPartition",
            broken(
                sound ->
                    new ForwardingAdapter(sound) {
                      @Override
                      public DatabaseAdapter partition(String name) {
                        return this;
                      }
                    })));
  }

  @TestFactory
  Stream<DynamicTest> writes() {
    return Stream.of(
        catches(
            "guards by the version number alone",
            "guardIsStaleAfterADeleteAndAnEqualInsert",
            rewriting(BrokenAdaptersTest::byNumberAlone)),
        catches(
            "drops the guard of an increment",
            "guardedIncrementCountsOnce",
            rewriting(
                (sound, op) ->
                    op instanceof Op.Increment add
                        ? new Op.Increment(op.table(), op.key(), add.by(), add.init(), null)
                        : op)),
        catches(
            "gives a restored row a new version",
            "keptVersionAndExpiryReplaceNewOnes",
            rewriting(
                (sound, op) ->
                    op instanceof Op.Insert insert ? new Op.Insert(op.table(), insert.row()) : op)),
        catches(
            "says that everything fits",
            "twentyFiveRowsWithThreeCopiesFitAndOneMoreDoesNot",
            broken(
                sound ->
                    new ForwardingAdapter(sound) {
                      @Override
                      public Fit fits(Batch batch) {
                        return new Fit(Map.of(), CosmosLimits.LIMITS.batch());
                      }
                    })),
        catches(
            "counts what it does not prune",
            "pruneSparesUnexpiredRowsWhateverItIsAsked",
            broken(
                sound ->
                    new ForwardingAdapter(sound) {
                      @Override
                      public int prune(Call call, TableLayout table, long before, int limit) {
                        return 1;
                      }
                    })));
  }
}
