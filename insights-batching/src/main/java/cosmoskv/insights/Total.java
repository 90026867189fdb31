package cosmoskv.insights;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.StoredRow;
import cosmoskv.Transaction;
import cosmoskv.schema.Definition;
import cosmoskv.schema.Table;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An immutable definition: measures that are kept for each combination of dimension values and,
 * optionally, for each bucket of time. Pass it to {@link Totals#schema}.
 */
public final class Total {
  private static final Pattern NAME = Pattern.compile("[A-Za-z][A-Za-z0-9_-]{0,63}");
  private static final int MAX_DIMENSIONS = 8;
  private static final int MAX_MEASURES = 64;
  private static final int MAX_DISTINCT = 8;
  private static final Duration MAX_RETENTION = Duration.ofDays(36_500);

  private final String name;
  private final List<String> dimensions;
  private final @Nullable Timeline timeline;
  private final @Nullable Duration retention;
  private final List<Measure> measures;
  private final Map<String, Integer> precisions;
  private final String series;
  private final Supplier<Definition> definition =
      Suppliers.memoize(() -> Definitions.describe(this));

  private Total(Builder builder) {
    name = builder.name;
    dimensions = builder.dimensions;
    timeline = builder.timeline;
    retention = builder.retention;
    measures = List.copyOf(builder.measures);
    precisions = Map.copyOf(builder.precisions);
    series = name + "(" + String.join(",", dimensions) + ")" + (timeline == null ? "" : timeline);
  }

  /** Starts a total. Every name is a letter and then up to 63 letters, digits, _ or -. */
  public static Builder builder(String name) {
    return new Builder(name);
  }

  /** The total's name. */
  public String name() {
    return name;
  }

  /** The names of the dimensions, in the order in which their values are given. */
  public List<String> dimensions() {
    return dimensions;
  }

  /** The span of time that each total covers; empty if it covers all time. */
  public Optional<Bucket> bucket() {
    return timeline().map(Timeline::span);
  }

  /** The zone whose calendar the buckets follow; {@link ZoneOffset#UTC} unless one was given. */
  public ZoneId zone() {
    return timeline == null ? ZoneOffset.UTC : timeline.zone();
  }

  /** The date on which a tally's bucket starts, in this total's zone. */
  public LocalDate dateOf(Tally tally) {
    Instant start =
        tally
            .bucket()
            .orElseThrow(() -> fault(Reason.INVALID_QUERY, "the tally is of no one bucket"));
    return LocalDate.ofInstant(start, zone());
  }

  /** How long a total is kept after its bucket ends; empty for ever. */
  public Optional<Duration> retention() {
    return Optional.ofNullable(retention);
  }

  /** The measures. */
  public List<Measure> measures() {
    return measures;
  }

  /** Where a transaction adds to a total without buckets, given a value for each dimension. */
  public Adder in(Transaction tx, String... values) {
    return Adder.in(tx, this, cell(null, values));
  }

  /** Where a transaction adds to the bucket that holds {@code time}. */
  public Adder in(Transaction tx, Instant time, String... values) {
    return Adder.in(tx, this, cell(requireNonNull(time, "time"), values));
  }

  Optional<Timeline> timeline() {
    return Optional.ofNullable(timeline);
  }

  Definition definition() {
    return definition.get();
  }

  /** The name in storage. It holds the shape, so a later total of the same name starts empty. */
  String series() {
    return series;
  }

  Cell cell(@Nullable Instant time, String... values) {
    if (timeline == null && time == null) {
      return cell(0, Arrays.asList(values));
    } else if (timeline != null && time != null) {
      return cell(timeline.labelOf(time), Arrays.asList(values));
    }
    throw fault(
        Reason.INVALID_VALUE,
        timeline == null
            ? "it has no buckets, so it takes no time"
            : "it is kept by " + timeline.span() + ", so it needs a time");
  }

  Cell cell(long label, List<String> values) {
    if (values.size() != dimensions.size() || values.stream().anyMatch(Objects::isNull)) {
      throw fault(Reason.INVALID_VALUE, "it needs one value, not null, for each of " + dimensions);
    }
    String group = Cell.groupOf(values);
    if (!Cell.isKeyText(group)) {
      throw fault(
          Reason.INVALID_VALUE,
          "the values of "
              + dimensions
              + " must be Unicode text of at most "
              + Table.MAX_KEY_BYTES
              + " UTF-8 bytes, as a JSON array");
    }
    return new Cell(series, label, group);
  }

  /** The epoch millisecond from which a bucket is absent, or {@link StoredRow#NEVER}. */
  long expiryOf(long label) {
    return expiryOf(label, retention);
  }

  /** The same under another retention, where null is for ever. */
  long expiryOf(long label, @Nullable Duration kept) {
    return timeline == null || kept == null
        ? StoredRow.NEVER
        : timeline.endOf(label).toEpochMilli() + kept.toMillis();
  }

  Measure measure(String wanted) {
    return measure(wanted, Reason.INVALID_VALUE);
  }

  @CanIgnoreReturnValue
  Measure measure(String wanted, Reason ifUnknown) {
    return measures.stream()
        .filter(measure -> measure.name().equals(wanted))
        .findFirst()
        .orElseThrow(
            () ->
                fault(
                    ifUnknown,
                    "it has no measure '" + wanted + "'; its measures are " + measureNames()));
  }

  int positionOf(String dimension) {
    int position = dimensions.indexOf(dimension);
    if (position < 0) {
      throw fault(
          Reason.INVALID_QUERY,
          "it has no dimension '" + dimension + "'; its dimensions are " + dimensions);
    }
    return position;
  }

  int precisionOf(Measure distinct) {
    return requireNonNull(precisions.get(distinct.name()));
  }

  DatabaseException fault(Reason reason, String fault) {
    return fault(name, reason, fault);
  }

  private static DatabaseException fault(String name, Reason reason, String fault) {
    return new DatabaseException(reason, "Total '" + name + "': " + fault);
  }

  private List<String> measureNames() {
    return measures.stream().map(Measure::name).toList();
  }

  private void check() {
    List<String> parts = Stream.concat(dimensions.stream(), measureNames().stream()).toList();
    Stream.concat(Stream.of(name), parts.stream())
        .forEach(
            each ->
                require(
                    NAME.matcher(each).matches(),
                    "'" + each + "' must be a letter and then up to 63 letters, digits, _ or -"));
    Set<String> seen = new HashSet<>();
    parts.forEach(each -> require(seen.add(each), "'" + each + "' is given twice"));
    require(dimensions.size() <= MAX_DIMENSIONS, "it has over " + MAX_DIMENSIONS + " dimensions");
    require(!measures.isEmpty(), "it has no measure");
    require(measures.size() <= MAX_MEASURES, "it has over " + MAX_MEASURES + " measures");
    require(precisions.size() <= MAX_DISTINCT, "it has over " + MAX_DISTINCT + " distinct counts");
    precisions.forEach(
        (measure, precision) ->
            require(
                Sketch.isPrecision(precision),
                "the standard error of '" + measure + "' must be from 0.004 to 0.1"));
    require(
        timeline == null || timeline.isUtc() || timeline.span().unit.isDateBased(),
        "only days, weeks and months take a time zone; minutes and hours are in UTC");
    if (retention != null) {
      require(timeline != null, "a retention runs from the end of a bucket, and it has none");
      require(
          !retention.isNegative()
              && retention.compareTo(MAX_RETENTION) <= 0
              && retention.toNanosPart() % 1_000_000 == 0,
          "the retention must be whole milliseconds, from zero to 100 years");
    }
  }

  private void require(boolean holds, String fault) {
    if (!holds) {
      throw fault(Reason.INVALID_SCHEMA, fault);
    }
  }

  /** Equal totals have the same measures, in any order. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Total that
        && series.equals(that.series)
        && Objects.equals(retention, that.retention)
        && Set.copyOf(measures).equals(Set.copyOf(that.measures))
        && precisions.equals(that.precisions);
  }

  @Override
  public int hashCode() {
    return series.hashCode();
  }

  @Override
  public String toString() {
    return series + measureNames();
  }

  /**
   * Collects a total's parts. Measures add up. A second {@code by}, {@code per} or {@code
   * retention} is refused if it differs from the first.
   */
  public static final class Builder {
    private final String name;
    private final List<Measure> measures = new ArrayList<>();
    private final Map<String, Integer> precisions = new HashMap<>();
    private List<String> dimensions = List.of();
    private @Nullable Timeline timeline;
    private @Nullable Duration retention;

    private Builder(String name) {
      this.name = name;
    }

    /** Keeps a total for each combination of these dimensions' values, which are text. */
    @CanIgnoreReturnValue
    public Builder by(String... dimensionNames) {
      List<String> earlier = dimensions.isEmpty() ? null : dimensions;
      dimensions = once("by", earlier, List.of(dimensionNames), "Name all dimensions in one call");
      return this;
    }

    /** Keeps a total for each bucket of time, in UTC. */
    @CanIgnoreReturnValue
    public Builder per(Bucket span) {
      return per(span, ZoneOffset.UTC);
    }

    /** Keeps a total for each day, week or month of a time zone. The zone cannot change later. */
    @CanIgnoreReturnValue
    public Builder per(Bucket span, ZoneId zone) {
      var given = new Timeline(requireNonNull(span, "span"), requireNonNull(zone, "zone"));
      timeline = once("per", timeline, given, "Declare a total for each kind of bucket");
      return this;
    }

    /** Removes each total this long after its bucket ends. */
    @CanIgnoreReturnValue
    public Builder retention(Duration duration) {
      retention = once("retention", retention, duration, "Give it once");
      return this;
    }

    private <T> T once(String call, @Nullable T earlier, T given, String advice) {
      if (earlier != null && !earlier.equals(given)) {
        String fault =
            "%s(...) is given twice, as %s and as %s. %s. If the total is already stored, keep only the last call";
        throw fault(name, Reason.INVALID_SCHEMA, fault.formatted(call, earlier, given, advice));
      }
      return given;
    }

    /** Adds a sum of amounts that are zero or more. */
    @CanIgnoreReturnValue
    public Builder counter(String measure) {
      measures.add(new Measure(measure, Measure.Kind.COUNTER));
      return this;
    }

    /** Adds a sum that goes up and down. */
    @CanIgnoreReturnValue
    public Builder gauge(String measure) {
      measures.add(new Measure(measure, Measure.Kind.GAUGE));
      return this;
    }

    /** Adds a distinct count: exact up to 512 values, then with a standard error within 1%. */
    @CanIgnoreReturnValue
    public Builder distinct(String measure) {
      return distinct(measure, 0.01);
    }

    /** Adds a distinct count with another standard error, from 0.004 to 0.1. */
    @CanIgnoreReturnValue
    public Builder distinct(String measure, double standardError) {
      return sketch(measure, Sketch.precisionFor(standardError));
    }

    @CanIgnoreReturnValue
    Builder sketch(String measure, int precision) {
      measures.add(new Measure(measure, Measure.Kind.DISTINCT));
      precisions.put(measure, precision);
      return this;
    }

    /**
     * The total.
     *
     * @throws DatabaseException naming the part at fault
     */
    public Total build() {
      var total = new Total(this);
      total.check();
      return total;
    }
  }
}
