package cosmoskv.insights;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.Json;
import cosmoskv.Row;
import cosmoskv.StoredRow;
import cosmoskv.schema.Column;
import cosmoskv.schema.Table;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The tables that all totals share, and their rows.
 *
 * <p>A total's row outlives its expiry by an hour, during which it is still added to and readers
 * hide it. So whoever sees a total, on a clock that is off by less than that, sees all of it: no
 * faster clock has dropped an addition, or removed the row for a slower one to start again.
 */
final class Storage {
  static final String VALUES = "totals.values";
  static final String LOG = "totals.log";
  static final String LOCK = "totals.lock";
  static final String SET_ASIDE = "totals.setAside";

  private static final Duration GRACE = Duration.ofHours(1);
  private static final Column ID = Column.string("id").limitedTo(64);
  private static final Column DATA = Column.string("data").limitedTo(1_800_000);

  /** A partition is emptied in this order, in which no compactor can refill what is done. */
  static final List<Table> TABLES =
      List.of(
          Table.builder(LOG).columns(ID, DATA).key("id").build(),
          Table.builder(LOCK)
              .columns(
                  ID, Column.integer("round"), Column.string("items").list(), Column.integer("at"))
              .key("id")
              .build(),
          Table.builder(VALUES)
              .columns(
                  Column.string("total"),
                  Column.integer("bucket"),
                  Column.string("group"),
                  Column.json("measures"),
                  Column.integer("round"),
                  Column.integer("expiresAt").orNull())
              .key("total", "bucket", "group")
              .retention("expiresAt", GRACE)
              .build(),
          Table.builder(SET_ASIDE)
              .columns(ID, DATA, Column.string("reason"), Column.integer("at"))
              .key("id")
              .build());

  private Storage() {}

  /** The id is a ULID, so that the log runs roughly from old to new. */
  static Row logItem(String id, String data) {
    return Row.of("id", id, "data", data);
  }

  /** The change, if any, that lets a total's row live as long as its definition says. */
  static Row extension(Total total, Row row) {
    long expiry = total.expiryOf(row.getLong("bucket"));
    return row.get("expiresAt") instanceof Long stored && stored < expiry
        ? Row.of("expiresAt", expiryOrNull(expiry))
        : Row.of();
  }

  static @Nullable Long expiryOrNull(long expiresAt) {
    return expiresAt == StoredRow.NEVER ? null : expiresAt;
  }

  @CanIgnoreReturnValue
  static Amounts amountsOf(@Nullable Row total) {
    if (total == null) {
      return Amounts.NONE;
    }
    try {
      return Amounts.parse(
          total.get("expiresAt") instanceof Long time ? time : StoredRow.NEVER,
          Codec.read(total.getJson("measures").text()));
    } catch (DatabaseException e) {
      if (e.reason() == Reason.INVALID_CONFIGURATION) {
        throw e;
      }
      throw Codec.malformed(
              "A stored total of " + total.getString("total") + " is unreadable: " + e.getMessage())
          .inTable(VALUES);
    }
  }

  /** A total's row without the measures that have these labels. */
  static Row without(Row total, List<String> labels) {
    if (labels.isEmpty()) {
      return total;
    }
    var measures = (ObjectNode) Codec.read(total.getJson("measures").text());
    return total.with("measures", new Json(Codec.write(measures.remove(labels))));
  }

  /** Whether the row of a total with this expiry has gone too. */
  static boolean isGone(long expiresAt, long now) {
    return expiresAt <= now - GRACE.toMillis();
  }

  static long roundOf(@Nullable Row total) {
    return total == null ? 0 : total.getLong("round");
  }

  /**
   * A total's row after an addition, with its round as it was. Empty if there is nothing to write,
   * because the total has expired or the addition changes nothing; both then hold for good.
   */
  static Optional<Row> added(Cell cell, @Nullable Row total, Amounts more, long now) {
    if (total == null && isGone(more.expiresAt(), now)) {
      return Optional.empty();
    }
    Amounts sum = amountsOf(total).plus(more);
    Row row =
        (total == null ? cell.row().with("round", 0) : total)
            .with(
                Row.of(
                    "measures",
                    new Json(Codec.write(sum.toJson())),
                    "expiresAt",
                    expiryOrNull(sum.expiresAt())));
    return row.equals(total) ? Optional.empty() : Optional.of(row);
  }
}
