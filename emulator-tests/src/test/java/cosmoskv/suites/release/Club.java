package cosmoskv.suites.release;

import cosmoskv.admin.MigrationOptions;
import cosmoskv.entity.Entity;
import cosmoskv.entity.Group;
import cosmoskv.entity.Singleton;
import cosmoskv.schema.Column;
import cosmoskv.schema.Index;
import cosmoskv.schema.Schema;
import cosmoskv.schema.Table;
import cosmoskv.schema.TableSource;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/**
 * The schema of the application whose data the samples hold, at one of its versions. Stored data
 * was written under these definitions, so they must not change.
 *
 * <p>Versions 1 to 3 follow {@link Members}. Version 4, which is in force in the samples, drops a
 * column, an index and a table. Version 5 adds an index to each of three tables.
 */
final class Club {
  record Settings(boolean open, String motto) {}

  record Session(String token, String member, Instant seen) {}

  static final Duration SESSION_LIFE = Duration.ofDays(3);
  static final Group<Session, String, Instant> BY_MEMBER =
      Group.on("byMember", Session::member).sortedBy(Session::seen);
  static final Entity<Session, String> SESSIONS =
      Entity.of("sessions", Session.class, Session::token)
          .with(BY_MEMBER)
          .expiring(Session::seen, SESSION_LIFE);
  static final Settings DEFAULT_SETTINGS = new Settings(true, "");
  static final Singleton<Settings> SETTINGS =
      Singleton.of("settings", Settings.class, DEFAULT_SETTINGS);

  static final Club PREVIOUS = new Club(3);
  static final Club CURRENT = new Club(4);
  static final Club NEXT = new Club(5);

  /** What the last migration of this schema and of {@link Usage} was allowed to drop. */
  static final MigrationOptions LOSSES =
      MigrationOptions.defaults()
          .allowingLoss("stock.note", "drafts", "total:clicks", "total:visits.counter:bytes");

  final Members members;
  final Schema schema;

  private Club(int version) {
    members = new Members(version >= 5);
    schema = schema(version, members.entity);
  }

  static Schema schema(int version, Entity<?, String> members) {
    List<TableSource> tables =
        new ArrayList<>(
            List.of(
                stock(version),
                seats(version),
                members,
                SESSIONS,
                SETTINGS,
                Specimens.SCALARS,
                Specimens.COMPOSITES));
    if (version < 4) {
      tables.add(
          Table.builder("drafts")
              .columns(Column.string("id"), Column.string("text"))
              .key("id")
              .build());
    }
    return Schema.of("club", version, tables.toArray(TableSource[]::new));
  }

  private static Table stock(int version) {
    Table.Builder stock =
        Table.builder("stock")
            .columns(
                Column.string("shop"),
                Column.integer("number"),
                Column.string("code").limitedTo(16).orNull(),
                Column.string("shelf"),
                Column.number("weight"),
                Column.bool("hidden"),
                Column.string("labels").list(),
                Column.json("details").orNull(),
                Column.integer("offeredAt").orNull(),
                Column.counter("sold"))
            .key("shop", "number")
            .retention("offeredAt", Duration.ofDays(5))
            .indexes(
                Index.on("byShop", "shop"),
                Index.uniqueOn("byCode", "code"),
                Index.on("byShelf", "shelf").sortedBy("weight").inlined(),
                Index.on("byLabel", "labels"),
                Index.on("onShow", "shelf").skipping("hidden"));
    if (version < 4) {
      stock.columns(Column.string("note").orNull()).indexes(Index.on("byWeight", "weight"));
    }
    if (version >= 5) {
      stock.indexes(Index.on("byHidden", "hidden").inlined());
    }
    return stock.build();
  }

  /** Without copied indexes until version 5, so that its counter is incremented without a read. */
  private static Table seats(int version) {
    Table.Builder seats =
        Table.builder("seats")
            .columns(Column.integer("id"), Column.integer("tier"), Column.counter("taken"))
            .key("id");
    if (version >= 5) {
      seats.indexes(Index.on("byTier", "tier"));
    }
    return seats.build();
  }
}
