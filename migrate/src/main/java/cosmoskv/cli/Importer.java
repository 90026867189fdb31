package cosmoskv.cli;

import com.google.common.collect.Comparators;
import cosmoskv.Database;
import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.Json;
import cosmoskv.Row;
import cosmoskv.StoredRow;
import cosmoskv.Write;
import cosmoskv.cli.RowReader.BadRow;
import cosmoskv.cli.RowReader.Line;
import cosmoskv.layer.Bulk;
import cosmoskv.layer.LayerHost;
import cosmoskv.schema.Column;
import cosmoskv.schema.Table;
import cosmoskv.schema.Versions;
import cosmoskv.spi.Environment;
import cosmoskv.spi.Range;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Loads rows in the input's order, so that wherever it stops, all the rows before are in.
 *
 * <p>It says what becomes of each row, and sits out outages. Packing, reading and lost replies are
 * the {@link Bulk} writer's.
 */
final class Importer {

  /** Failures in a row, with no row settled between them, at which it gives up. */
  private static final int MAX_SETBACKS = 10;

  private static final Duration FIRST_PAUSE = Duration.ofMillis(20);

  private enum Fate {
    INSERTED,
    REPLACED,
    UNCHANGED,
    EXPIRED
  }

  /** Carries a row that cannot go in out of the writer. */
  private static final class Refused extends RuntimeException {
    private static final long serialVersionUID = 1L;
    private final BadRow row;

    Refused(BadRow row) {
      this.row = row;
    }
  }

  private final Database database;
  private final Table table;
  private final boolean replace;
  private final Environment environment;
  private final Bulk<Write> bulk;
  private final Deque<Waiting> waiting = new ArrayDeque<>();
  private final Map<Fate, Long> counts = new EnumMap<>(Fate.class);
  private @Nullable String firstExpired;
  private int setbacks;

  Importer(Database database, Table table, boolean replace) {
    this.database = database;
    this.table = table;
    this.replace = replace;
    environment = database.options().environment();
    bulk = LayerHost.of(database).bulk(table.name(), null, database.options()::timeout);
  }

  /** Loads every row, or all those before the one that it throws for. */
  void load(RowReader input, Runnable onProgress) throws BadRow {
    for (Optional<Line> line = next(input); line.isPresent(); line = next(input)) {
      waiting.add(new Waiting(line.get()));
      persist(() -> bulk.add(waiting.getLast()));
      onProgress.run();
    }
    persist(bulk::flush);
  }

  private Optional<Line> next(RowReader input) throws BadRow {
    try {
      Optional<Line> line = input.next();
      if (line.isPresent()) {
        requireKey(line.get());
      }
      return line;
    } catch (BadRow e) {
      persist(bulk::flush);
      throw e;
    }
  }

  /** A row without its key cannot even be looked for. The database words the fault. */
  private void requireKey(Line line) throws BadRow {
    try {
      if (table.key().stream().anyMatch(column -> line.row().get(column) == null)) {
        database.fit(List.of(Write.insert(table.name(), line.row()))).require();
      }
    } catch (DatabaseException e) {
      throw new BadRow(line.place(), e.getMessage());
    }
  }

  /** How many rows went in, and what became of the others. */
  String summary() {
    long replaced = count(Fate.REPLACED);
    var text =
        new StringBuilder(Console.count(count(Fate.INSERTED) + replaced, "row") + " went in");
    if (replaced > 0) {
      text.append(" (").append(Console.count(replaced, "row")).append(" replaced)");
    }
    if (count(Fate.UNCHANGED) > 0) {
      text.append(", ")
          .append(Console.count(count(Fate.UNCHANGED), "row"))
          .append(" skipped as unchanged");
    }
    if (firstExpired != null) {
      text.append(", ")
          .append(Console.count(count(Fate.EXPIRED), "row"))
          .append(
              " skipped as already expired (the first at %s, by the epoch milliseconds in column '%s')"
                  .formatted(firstExpired, table.retention().orElseThrow().column()));
    }
    long doubtful = waiting.stream().filter(row -> row.inDoubt != null).count();
    if (doubtful > 0) {
      text.append(", and ").append(Console.count(doubtful, "more row")).append(" may have");
    }
    return text.toString();
  }

  private long count(Fate fate) {
    return counts.getOrDefault(fate, 0L);
  }

  /** One row of the input, until it is settled. */
  private final class Waiting extends Bulk.Task<Write> {
    private final Line line;
    private final boolean expired;
    private Fate fate = Fate.INSERTED;

    /** What a write of this row whose reply was lost did, if it landed. */
    private @Nullable Fate inDoubt;

    Waiting(Line line) {
      super(table.keyOf(line.row()), null);
      this.line = line;
      expired =
          table
              .retention()
              .filter(kept -> kept.expiryOf(line.row()) <= environment.millis())
              .isPresent();
    }

    /** An expired row is not sent, so only a read can tell whether a live one has its key. */
    @Override
    public boolean mustRead() {
      return expired;
    }

    @Override
    public long weight() {
      return Range.weightOf(line.row().asMap());
    }

    @Override
    public Optional<Write> writeFor(@Nullable StoredRow before) {
      Optional<String> difference =
          before == null ? Optional.empty() : difference(before, line.row());
      if (before == null) {
        fate = expired ? Fate.EXPIRED : Fate.INSERTED;
        return expired ? Optional.empty() : Optional.of(Write.insert(table.name(), line.row()));
      } else if (difference.isEmpty()) {
        fate = Objects.requireNonNullElse(inDoubt, Fate.UNCHANGED);
        return Optional.empty();
      } else if (!replace) {
        throw new DatabaseException(
            Reason.ALREADY_EXISTS,
            "Table '%s' already has a row with this key %s, and it differs in column '%s'. --replace overwrites it"
                .formatted(table.name(), table.key(), difference.get()));
      }
      fate = Fate.REPLACED;
      return Optional.of(Write.update(before, line.row()));
    }

    @Override
    public void doubt() {
      inDoubt = fate;
      setbacks += equals(waiting.element()) ? 1 : 0;
    }

    @Override
    public void done() {
      waiting.remove();
      counts.merge(fate, 1L, Long::sum);
      setbacks = 0;
      if (fate == Fate.EXPIRED && firstExpired == null) {
        firstExpired = line.place();
      }
    }

    @Override
    public boolean skips(DatabaseException fault) {
      throw new Refused(new BadRow(line.place(), explain(fault)));
    }
  }

  private String explain(DatabaseException refusal) {
    return refusal.getMessage()
        + refusal.index().flatMap(table::index).map(index -> " on " + index.eq()).orElse("");
  }

  /** The first column in which the rows would be exported differently. */
  private Optional<String> difference(Row before, Row row) {
    return table.columns().stream()
        .map(Column::name)
        .filter(name -> !name.equals(Versions.OLDEST))
        .filter(
            name ->
                !Objects.equals(before.get(name), row.get(name))
                    && !Objects.equals(asExported(before.get(name)), asExported(row.get(name))))
        .findFirst();
  }

  private static @Nullable Object asExported(@Nullable Object value) {
    if (value instanceof List<?> list) {
      return list.stream().map(Importer::asExported).toList();
    } else if (value instanceof Json json) {
      Json compact = json.compact();
      return compact.text().equals("null") ? null : compact;
    }
    return value;
  }

  /** Runs a step of the writer, and has it go on after failures that pass. */
  private void persist(Runnable first) throws BadRow {
    for (Runnable step = first; ; step = bulk::flush) {
      try {
        step.run();
        return;
      } catch (Refused e) {
        throw e.row;
      } catch (DatabaseException e) {
        if (e.reason().category() != DatabaseException.Category.TRY_LATER
            || ++setbacks >= MAX_SETBACKS) {
          throw stopped(e.getMessage());
        }
        pause(Comparators.max(e.retryAfter(), FIRST_PAUSE.multipliedBy(1L << setbacks)));
      }
    }
  }

  private void pause(Duration time) throws BadRow {
    try {
      environment.sleep(time);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw stopped("Interrupted");
    }
  }

  private BadRow stopped(@Nullable String cause) {
    return new BadRow("stopped at " + waiting.element().line.place(), cause);
  }
}
