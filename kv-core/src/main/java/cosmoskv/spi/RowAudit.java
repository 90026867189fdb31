package cosmoskv.spi;

import cosmoskv.DatabaseException;
import cosmoskv.StoredRow;
import cosmoskv.schema.Column;
import cosmoskv.schema.Pending;
import cosmoskv.schema.Retention;
import cosmoskv.schema.Table;
import cosmoskv.schema.Versions;
import cosmoskv.spi.Auditor.Flaw;
import cosmoskv.spi.Auditor.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds what is wrong with one row by itself. */
record RowAudit(TableLayout layout, StoredRow row) {
  List<Flaw> flaws() {
    List<Flaw> flaws = new ArrayList<>();
    for (IndexLayout index : layout.current()) {
      if (index.ready() && !index.covers(row.revision())) {
        flaws.add(flaw(Kind.OUTDATED, index.name()));
      }
    }
    boolean misspelt = false;
    for (Column column : layout.table().columns()) {
      try {
        misspelt |= isMisspelt(column);
      } catch (DatabaseException e) {
        flaws.add(flaw(Kind.INVALID, column.name()));
      }
    }
    if (misspelt
        || (row.revision() == layout.revision() && row.expiresAt() != layout.expiryOf(row))) {
      flaws.add(flaw(Kind.OUTDATED, null));
    }
    if (flaws.stream().noneMatch(flaw -> Versions.WAS.equals(flaw.index()))
        && Versions.levelOf(row) < neededVersion()) {
      flaws.add(flaw(Kind.NOT_UPGRADED, null));
    }
    return flaws;
  }

  private Flaw flaw(Kind kind, @Nullable String part) {
    return new Flaw(kind, part, row.key(), false);
  }

  private boolean isPending(String column) {
    try {
      return Pending.of(row).has(column);
    } catch (DatabaseException e) {
      return false;
    }
  }

  /** Whether the value is right, but not in its one form. Throws if it is wrong. */
  private boolean isMisspelt(Column column) {
    Object value = row.get(column.name());
    Object right = column.accept(value);
    if (column.name().equals(Versions.WAS)) {
      Pending.of(row).require(layout.table());
    } else if (!isPending(column.name())) {
      layout.table().versions().require(Versions.of(row), column.name(), value);
    }
    boolean misspelt = !Objects.equals(value, right);
    if (misspelt
        && layout.table().key().contains(column.name())
        && !layout.table().keyOf(row.with(column.name(), right)).equals(row.key())) {
      throw new DatabaseException(
          DatabaseException.Reason.INVALID_VALUE, "No repair can change a key");
    }
    return misspelt;
  }

  /**
   * The oldest version that may write, and has every component that the indexes and the retention
   * use.
   */
  private int neededVersion() {
    Table table = layout.table();
    Versions versions = table.versions();
    int needed = versions.oldest();
    Stream<String> indexed =
        layout.current().stream()
            .filter(IndexLayout::ready)
            .flatMap(index -> index.index().columns().stream());
    for (String column :
        Stream.concat(indexed, table.retention().map(Retention::column).stream()).toList()) {
      boolean derived =
          versions.has(column) && table.column(column).orElseThrow().fallback() == null;
      int first =
          IntStream.rangeClosed(versions.oldest(), versions.latest())
              .filter(each -> versions.columnsOf(each).contains(column))
              .findFirst()
              .orElse(needed);
      needed = derived ? Math.max(needed, first) : needed;
    }
    return needed;
  }
}
