package cosmoskv.suites.simulation;

import cosmoskv.entity.Entity;
import cosmoskv.entity.Group;
import cosmoskv.entity.Unique;
import java.lang.reflect.RecordComponent;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** One entity through the releases of an application. Each stage makes one change to the last. */
final class Person {
  record First(String id, String email, long score, String note) {}

  record Phoned(String id, String email, long score, String note, String phone) {}

  record Keyed(String id, String email, long score, String note, String phone, String key) {}

  record Remarked(String id, String email, long score, String remark, String phone, String key) {}

  record Tiered(
      String id, String email, long score, String remark, String phone, String key, String tier) {}

  record Lean(String id, String email, long score, String phone, String key, String tier) {}

  record ByEmail(String email) {}

  record ByPhone(String phone) {}

  record ByKey(String key) {}

  record ByTier(String tier) {}

  /** The stages, each with the entity's version and record. */
  enum Stage {
    FIRST(1, First.class),
    ADDED(1, Phoned.class),
    DERIVED(2, Keyed.class),
    RENAMED(2, Remarked.class),
    DERIVED_AGAIN(3, Tiered.class),
    TRIMMED(3, Tiered.class),
    REMOVED(3, Lean.class);

    final int version;
    final Class<? extends Record> type;

    Stage(int version, Class<? extends Record> type) {
      this.version = version;
      this.type = type;
    }
  }

  static final String TABLE = "people";
  static final String NO_PHONE = "none";

  /** By the column that it is on, the key record of each index. */
  static final Map<String, Class<? extends Record>> INDEXES =
      new TreeMap<>(
          Map.of(
              "email",
              ByEmail.class,
              "phone",
              ByPhone.class,
              "key",
              ByKey.class,
              "tier",
              ByTier.class));

  private Person() {}

  static String keyOf(Object email) {
    return email.toString().toLowerCase(Locale.ROOT);
  }

  static String tierOf(Object key, Object score) {
    return key + "/" + score;
  }

  /** The entity with an index on each of these columns, whose name ends in {@code suffix}. */
  static Entity<?, String> entity(Stage stage, Collection<String> indexed, String suffix) {
    var phoned = Entity.of(TABLE, Phoned.class, Phoned::id).added(Phoned::phone, NO_PHONE);
    var remarked =
        phoned
            .evolve(
                Remarked.class,
                p ->
                    new Remarked(
                        p.id(), p.email(), p.score(), p.note(), p.phone(), keyOf(p.email())))
            .renamed("note", Remarked::remark);
    Entity<? extends Record, String> plain =
        switch (stage) {
          case FIRST -> Entity.of(TABLE, First.class, First::id);
          case ADDED -> phoned;
          case DERIVED ->
              phoned.evolve(
                  Keyed.class,
                  p ->
                      new Keyed(
                          p.id(), p.email(), p.score(), p.note(), p.phone(), keyOf(p.email())));
          case RENAMED -> remarked;
          case DERIVED_AGAIN ->
              remarked.evolve(
                  Tiered.class,
                  p ->
                      new Tiered(
                          p.id(),
                          p.email(),
                          p.score(),
                          p.remark(),
                          p.phone(),
                          p.key(),
                          tierOf(p.key(), p.score())));
          case TRIMMED ->
              Entity.of(TABLE, Tiered.class, Tiered::id)
                  .atVersion(3)
                  .added(Tiered::phone, NO_PHONE)
                  .renamed("note", Tiered::remark);
          case REMOVED ->
              Entity.of(TABLE, Lean.class, Lean::id).atVersion(3).added(Lean::phone, NO_PHONE);
        };
    return indexed(plain, stage.type, indexed, suffix);
  }

  @SuppressWarnings("unchecked")
  private static <T extends Record> Entity<T, String> indexed(
      Entity<T, String> plain,
      Class<? extends Record> type,
      Collection<String> columns,
      String suffix) {
    Entity<T, String> entity = plain;
    for (String column : columns) {
      var group = Group.on(column + suffix, (Class<T>) type, INDEXES.get(column));
      entity =
          entity.with(
              column.equals("key")
                  ? Unique.on(column + suffix, (Class<T>) type, ByKey.class)
                  : column.equals("email") ? group.ignoringCase().inlined() : group);
    }
    return entity;
  }

  /** The columns of a stage's components, in their order. */
  static List<String> columns(Stage stage) {
    return Stream.of(stage.type.getRecordComponents())
        .map(each -> each.getName().replace("remark", "note"))
        .toList();
  }

  /** A record's components, by column. */
  static Map<String, Object> values(Stage stage, Object record) {
    Map<String, Object> values = new TreeMap<>();
    try {
      for (RecordComponent component : stage.type.getRecordComponents()) {
        values.put(columns(stage).get(values.size()), component.getAccessor().invoke(record));
      }
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
    return values;
  }

  static Object record(Stage stage, Map<String, Object> values) {
    try {
      return stage.type.getDeclaredConstructors()[0].newInstance(
          columns(stage).stream().map(values::get).toArray());
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }
}
