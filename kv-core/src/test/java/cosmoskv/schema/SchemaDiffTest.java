package cosmoskv.schema;

import static org.assertj.core.api.Assertions.assertThat;

import cosmoskv.schema.SchemaChange.Impact;
import cosmoskv.schema.SchemaChange.Kind;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class SchemaDiffTest {
  private static final Column TEXT = Column.string("text");
  private static final Index BY_AT = Index.on("byAt", "at");

  private static Table.Builder table() {
    return keyless().key("id");
  }

  private static Table.Builder keyless() {
    return Table.builder("t")
        .columns(Column.string("id"), Column.integer("at"), Column.integer("other"));
  }

  private static Table.Builder keeping(String column, int days) {
    return table().retention(column, Duration.ofDays(days));
  }

  private static void assertChange(
      Table.Builder before, Table.Builder after, Kind kind, Impact impact) {
    var diff =
        SchemaDiff.between(Schema.of("s", 1, before.build()), Schema.of("s", 2, after.build()));
    assertThat(diff.changes()).map(SchemaChange::kind).containsExactly(kind);
    assertThat(diff.impact()).isEqualTo(impact);
  }

  @Test
  void columns() {
    assertChange(table(), table().columns(TEXT.orNull()), Kind.COLUMN_ADDED, Impact.SAFE);
    assertChange(table(), table().columns(TEXT), Kind.REQUIRED_COLUMN_ADDED, Impact.BREAKING);
    assertChange(table().columns(TEXT), table(), Kind.COLUMN_DROPPED, Impact.BREAKING);
    assertChange(table(), keyless().key("id", "at"), Kind.KEY_CHANGED, Impact.BREAKING);
    assertChange(
        table().columns(TEXT), table().columns(TEXT.list()), Kind.COLUMN_RETYPED, Impact.BREAKING);
    for (Column looser : List.of(TEXT, TEXT.limitedTo(6), TEXT.limitedTo(5).orNull())) {
      Table.Builder tight = table().columns(TEXT.limitedTo(5));
      assertChange(tight, table().columns(looser), Kind.COLUMN_LOOSENED, Impact.SAFE);
      assertChange(table().columns(looser), tight, Kind.COLUMN_TIGHTENED, Impact.BREAKING);
    }
  }

  @Test
  void indexes() {
    Table.Builder indexed = table().indexes(BY_AT);
    assertChange(table(), indexed, Kind.INDEX_ADDED, Impact.NEEDS_BACKFILL);
    assertChange(indexed, table(), Kind.INDEX_DROPPED, Impact.SAFE);
    assertChange(table(), table().indexes(Index.on("k", "id")), Kind.KEY_INDEX_ADDED, Impact.SAFE);
    assertChange(
        indexed, table().indexes(BY_AT.inlined()), Kind.INDEX_MOVED, Impact.NEEDS_BACKFILL);
    assertChange(
        indexed,
        table().indexes(BY_AT.sortedBy("other")),
        Kind.INDEX_REDEFINED,
        Impact.NEEDS_BACKFILL);
  }

  @Test
  void retention() {
    for (Table.Builder longer : List.of(table(), keeping("at", 2))) {
      assertChange(keeping("at", 1), longer, Kind.RETENTION_LENGTHENED, Impact.NEEDS_BACKFILL);
      assertChange(longer, keeping("at", 1), Kind.RETENTION_SHORTENED, Impact.BREAKING);
    }
    assertChange(keeping("at", 1), keeping("other", 9), Kind.RETENTION_SHORTENED, Impact.BREAKING);
  }

  @Test
  void tables() {
    Schema none = Schema.of("s", 1);
    Schema one = Schema.of("s", 2, table().build());

    assertThat(SchemaDiff.between(one, one).changes()).isEmpty();
    assertThat(SchemaDiff.between(none, one).impact()).isEqualTo(Impact.SAFE);
    assertThat(SchemaDiff.between(one, none).changes())
        .map(SchemaChange::loss)
        .containsExactly("t");
  }
}
