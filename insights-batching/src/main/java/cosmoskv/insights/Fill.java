package cosmoskv.insights;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import cosmoskv.Database;
import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.StoredRow;
import cosmoskv.entity.Entity;
import cosmoskv.schema.Versions;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * An immutable statement of what existing rows give a total, for {@link Totals#fill}.
 *
 * <p>A rule adds what a row stands for now: all that transactions would have added, had they
 * counted it from its insert on. It may see a row more than once, so it should do nothing else. It
 * sees no expired row and no tombstone.
 */
public final class Fill {
  /** Where a rule adds, as a transaction does with {@link Total#in}. */
  public static final class Target {
    private final Total total;
    private final Consumer<Additions> sink;

    Target(Total total, Consumer<Additions> sink) {
      this.total = total;
      this.sink = sink;
    }

    /** In a total without buckets, given a value for each dimension. */
    public Adder in(String... values) {
      return new Adder(total, total.cell(null, values), Amounts.NONE.expiresAt(), sink);
    }

    /** In the bucket that holds {@code time}. */
    public Adder in(Instant time, String... values) {
      Cell cell = total.cell(requireNonNull(time, "time"), values);
      return new Adder(total, cell, Amounts.NONE.expiresAt(), sink);
    }
  }

  private record Source(String table, BiConsumer<StoredRow, Target> rule) {}

  final Total total;
  final List<Measure> measures;
  final boolean lowering;
  private final List<Source> sources;

  private Fill(Total total, List<Measure> measures, boolean lowering, List<Source> sources) {
    this.total = total;
    this.measures = measures;
    this.lowering = lowering;
    this.sources = sources;
  }

  /** A fill of all of a total's measures, as yet from no rows. */
  public static Fill of(Total total) {
    return new Fill(total, total.measures(), false, List.of());
  }

  /** Also counts a table's rows. One fill must name all the tables that its measures count. */
  public Fill from(String table, BiConsumer<StoredRow, Target> rule) {
    var source = new Source(requireNonNull(table, "table"), requireNonNull(rule, "rule"));
    return new Fill(
        total,
        measures,
        lowering,
        ImmutableList.<Source>builder().addAll(sources).add(source).build());
  }

  /** Also counts an entity's records, of whichever version they were stored in. */
  public <T> Fill from(Entity<T, ?> entity, BiConsumer<? super T, Target> rule) {
    requireNonNull(rule, "rule");
    return from(entity.name(), (row, target) -> rule.accept(entity.stored(row).value(), target));
  }

  /**
   * Fills these measures, and leaves the others as they are, whatever the rules add to them. A
   * further call can narrow the choice, and is refused if it names a measure that was left out.
   */
  public Fill only(String... names) {
    List<Measure> chosen = Arrays.stream(names).distinct().map(total::measure).toList();
    for (Measure measure : chosen) {
      if (!measures.contains(measure)) {
        String fault =
            "an earlier only(...) left '%s' out of the fill. Name all the measures to fill in one call";
        throw total.fault(Reason.INVALID_VALUE, fault.formatted(measure.name()));
      }
    }
    return new Fill(total, chosen, lowering, sources);
  }

  /**
   * Takes the rows for the whole truth: counters and gauges lose, for good, what they have counted
   * of rows that are gone. A distinct count cannot be lowered.
   */
  public Fill lowering() {
    return new Fill(total, measures, true, sources);
  }

  List<String> tables() {
    return sources.stream().map(Source::table).distinct().toList();
  }

  /** Throws unless the database has the total and the tables. */
  void check(Database database) {
    Definitions.requireDeclared(database, total);
    if (sources.isEmpty() || measures.isEmpty()) {
      throw total.fault(Reason.INVALID_VALUE, "a fill needs a measure, and rows to fill it from");
    }
    for (String table : tables()) {
      if (Storage.TABLES.contains(database.table(table))) {
        throw total.fault(Reason.INVALID_VALUE, "it cannot be filled from '" + table + "'");
      }
    }
  }

  /** Applies the rules of a row's table, and says whether the row is one that they see. */
  boolean count(StoredRow row, Target target) {
    if (Versions.isTombstone(row)) {
      return false;
    }
    for (Source source : sources) {
      if (source.table().equals(row.table())) {
        try {
          source.rule().accept(row, target);
        } catch (DatabaseException e) {
          throw e.prefixed("Filling from row " + row.key() + " of '" + row.table() + "': ");
        }
      }
    }
    return true;
  }
}
