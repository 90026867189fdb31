package cosmoskv.suites.entity;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import cosmoskv.Database;
import cosmoskv.entity.Entity;
import cosmoskv.entity.Group;
import cosmoskv.entity.Stored;
import cosmoskv.memory.Memory;
import cosmoskv.schema.Schema;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Component types and orders that few applications use. */
class RareShapeTest {
  sealed interface Animal {}

  sealed interface Bird extends Animal {}

  record Owl(int eggs) implements Bird {}

  record Tree(String name, List<Tree> children) {}

  @SuppressWarnings("ArrayRecordComponent")
  record Rare(
      String id,
      SortedMap<Double, Boolean> sorted,
      Map<Boolean, String> flags,
      List<String>[] lists,
      Animal animal) {}

  record Reading(String id, double level, boolean ok) {}

  record Rank(boolean ok, double level) {}

  record Holder(String id, Tree tree) {}

  @Test
  @SuppressWarnings({"unchecked", "rawtypes"})
  void theyComeBackEqual() {
    Entity<Rare, String> rares = Entity.of("rares", Rare.class, Rare::id);
    Database db = Memory.open(Schema.of("app", 1, rares));
    var rare =
        new Rare(
            "a",
            new TreeMap<>(Map.of(0.5, true, -2.0, false)),
            Map.of(true, "yes"),
            new List[] {List.of("x")},
            new Owl(2));

    db.insert(rares, rare);

    assertThat(db.require(rares, "a")).usingRecursiveComparison().isEqualTo(rare);
  }

  @Test
  void cursors_holdBooleansAndDoubles() {
    Group<Reading, Void, Rank> ranked = Group.all("ranked", Reading.class).sortedBy(Rank.class);
    Entity<Reading, String> readings =
        Entity.of("readings", Reading.class, Reading::id).with(ranked);
    Database db = Memory.open(Schema.of("app", 1, readings));
    List<Reading> order =
        List.of(
            new Reading("c", 7, false), new Reading("b", -1.5, true), new Reading("a", 0.25, true));
    order.forEach(each -> db.insert(readings, each));

    String cursor = db.query(ranked).limit(2).page().cursor().orElseThrow();

    assertThat(db.query(ranked).resume(cursor).page().items()).containsExactly(order.get(2));
  }

  @Test
  void anUpdateThatChangesNothing_stillNeedsItsGuard() {
    Entity<Reading, String> readings = Entity.of("readings", Reading.class, Reading::id);
    Database db = Memory.open(Schema.of("app", 1, readings));
    Stored<Reading> read = db.insert(readings, new Reading("a", 1, true));

    assertThat(db.update(readings, read, read.value())).isEqualTo(read).hasSameHashCodeAs(read);
    db.put(readings, new Reading("a", 2, true));
    assertThatThrownBy(() -> db.update(readings, read, read.value()))
        .hasMessageContaining("has changed");
  }

  @Test
  void aRecursiveRecord_inTheSentencesOfFormat1_isTheSameHistory() throws IOException {
    Schema schema = Schema.of("app", 1, Entity.of("holders", Holder.class, Holder::id));
    JsonNode old = new ObjectMapper().readTree(schema.toJson());
    ObjectNode table = old.withObject("/tables/0").without("history");
    Stream.of(
            "id is String",
            "the record has [id, tree]",
            "tree has [children, name]",
            "tree.children is a list",
            "tree.children[] is like tree",
            "tree.name is String")
        .map(note -> "version 1: " + note)
        .forEach(table.putArray("notes")::add);

    assertThat(Schema.parse(old.toString())).isEqualTo(schema);
  }

  record Pair<A, B>(A first, B second) {}

  sealed interface Maybe<T> {}

  record Some<T>(T value) implements Maybe<T> {}

  record None<T>() implements Maybe<T> {}

  record Cage<T extends Animal>(T animal) {}

  record Wild(
      String id,
      Pair<String, ? extends Animal> pair,
      List<? extends Pair<? extends Bird, List<? extends Animal>>> nested,
      Maybe<? extends Animal> maybe,
      Cage<?> cage) {}

  @Test
  void wildcards_standForTheirBounds() {
    Entity<Wild, String> wilds = Entity.of("wilds", Wild.class, Wild::id);
    Database db = Memory.open(Schema.of("app", 1, wilds));
    var owl = new Owl(2);
    var wild =
        new Wild(
            "a",
            new Pair<>("x", owl),
            List.of(new Pair<Owl, List<? extends Animal>>(owl, List.of(owl))),
            new Some<>(owl),
            new Cage<>(owl));

    db.insert(wilds, wild);

    assertThat(db.require(wilds, "a")).isEqualTo(wild);
  }
}
