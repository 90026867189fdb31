package cosmoskv.entity;

import com.google.common.collect.Lists;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.Key;
import cosmoskv.Page;
import cosmoskv.Query;
import cosmoskv.Row;
import cosmoskv.RowTransaction;
import cosmoskv.StoredRow;
import cosmoskv.schema.Versions;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One range of an access pattern or of the key. It is immutable, and reads nothing until {@link
 * #page()}, {@link #stream()}, {@link #count()} or {@link #deleteAll()}.
 *
 * <p>Each condition narrows the query, whatever came before it. The direction, the limits and the
 * cursor are settings, which may be set again. A query with only upper bounds reads downwards, and
 * any other upwards.
 *
 * @param <R> what it returns: the record, or its {@link Stored} form
 * @param <S> what its conditions take: the sort component, or the record that names several
 */
public final class EntityQuery<R, S> {

  /** What never changes along a chain of calls. */
  private record Source(EntityAccess db, Codec<?> codec, Tuple sort, boolean byStamp) {}

  /** The form of the results, and the way back from one to its row. */
  private record View<R>(Function<StoredRow, R> result, Function<R, Row> row, boolean tombstones) {}

  private final Source source;
  private final View<R> view;
  private final Query query;

  /** Whether the caller has chosen to read downwards; null leaves it to the bounds. */
  private final @Nullable Boolean downwards;

  private EntityQuery(Source source, View<R> view, Query query, @Nullable Boolean downwards) {
    this.source = source;
    this.view = view;
    this.query = query;
    this.downwards = downwards;
  }

  static <T, K> EntityQuery<T, K> of(EntityAccess db, Entity<T, K> entity) {
    return start(db, entity.codec, entity.codec.key(), false, Query.of(entity.name()));
  }

  static <T, E, S> EntityQuery<T, S> of(
      EntityAccess db, Group<T, E, S> pattern, @Nullable E group) {
    AccessPattern.Bound<T> bound = pattern.bound();
    Codec<T> codec = bound.codec();
    if (db instanceof RowTransaction && !pattern.isGuarded()) {
      String fault =
          "a transaction can query access pattern '%s' only if it is defined as guarded()";
      throw codec.fault(Reason.INVALID_QUERY, fault.formatted(pattern)).inIndex(pattern.name());
    }
    Key eq = codec.valuesOf(bound.eq(), group, Reason.INVALID_QUERY);
    Query query = Query.of(codec.entity(), pattern.name(), eq.values().toArray());
    return start(db, codec, bound.sort(), pattern.isByStamp(), query);
  }

  private static <T, S> EntityQuery<T, S> start(
      EntityAccess db, Codec<T> codec, Tuple sort, boolean byStamp, Query query) {
    var view = new View<T>(codec::decode, codec::encode, false);
    return new EntityQuery<>(new Source(db, codec, sort, byStamp), view, query, null);
  }

  /** Sort key {@code =} the value. */
  public EntityQuery<R, S> equalTo(S value) {
    return between(value, value);
  }

  /** Sort key {@code <} the value. */
  public EntityQuery<R, S> lessThan(S value) {
    return with(query.below(bound(value)));
  }

  /** Sort key {@code <=} the value. */
  public EntityQuery<R, S> atMost(S value) {
    return with(query.to(bound(value)));
  }

  /** Sort key {@code >} the value. */
  public EntityQuery<R, S> greaterThan(S value) {
    return with(query.above(bound(value)));
  }

  /** Sort key {@code >=} the value. */
  public EntityQuery<R, S> atLeast(S value) {
    return with(query.from(bound(value)));
  }

  /** Sort key from {@code low} to {@code high}, both included. */
  public EntityQuery<R, S> between(S low, S high) {
    return atLeast(low).atMost(high);
  }

  /** The last sort component, a string, starts with the given one, and any before it are equal. */
  public EntityQuery<R, S> beginsWith(S prefix) {
    Object[] values = bound(prefix);
    Tuple sort = source.sort();
    if (!source.byStamp() && !sort.fields().get(values.length - 1).isString()) {
      throw invalid("beginsWith needs a String as the last sort component");
    }
    return with(query.beginsWith(values));
  }

  /** The first sort components, or those of the key, equal these values. */
  public EntityQuery<R, S> beginsWith(Object first, Object... next) {
    Tuple sort = source.sort();
    if (sort.isEmpty()) {
      throw invalid("the access pattern has no sort components to compare");
    }
    Object[] values =
        source
            .codec()
            .valuesOf(() -> sort.leading(Lists.asList(first, next)), Reason.INVALID_QUERY)
            .values()
            .toArray();
    return with(query.from(values).to(values));
  }

  /** Reads from the bottom, whatever the bounds. */
  public EntityQuery<R, S> ascending() {
    return new EntityQuery<>(source, view, query, false);
  }

  /** Reads from the top, whatever the bounds. */
  public EntityQuery<R, S> descending() {
    return new EntityQuery<>(source, view, query, true);
  }

  /** Returns at most this many. A page has 100 by default and at most 10,000; a stream has all. */
  public EntityQuery<R, S> limit(long entities) {
    return with(query.limit(entities));
  }

  /** Goes on after an entity, which need not exist any more. */
  public EntityQuery<R, S> after(R last) {
    if (source.byStamp() && !(last instanceof Stored)) {
      throw invalid("a record has no stamp to go on after; use stored() or the page's cursor");
    }
    return with(query.after(view.row().apply(last)));
  }

  /**
   * Goes on from {@link EntityPage#cursor()} in place of any earlier cursor; null is none. Reading
   * fails with {@link Reason#INVALID_QUERY} if the cursor is malformed, or from another pattern,
   * group, range, direction or partition.
   */
  public EntityQuery<R, S> resume(@Nullable String pageCursor) {
    return with(query.resume(pageCursor));
  }

  /**
   * Leaves out the entities that fail this test, or an earlier one. Pages stay full, but each
   * entity is read and paid for.
   */
  public EntityQuery<R, S> where(Predicate<? super R> test) {
    return with(query.where(row -> test.test(view.result().apply(row))));
  }

  /** See {@link Query#scanLimit}. */
  public EntityQuery<R, S> scanLimit(long entities) {
    return with(query.scanLimit(entities));
  }

  /** Returns each entity with its stamp, and tombstones too, with their mark. */
  public EntityQuery<Stored<R>, S> stored() {
    var stored =
        new View<Stored<R>>(row -> new Stored<>(view.result().apply(row), row), s -> s.row, true);
    return new EntityQuery<>(source, stored, query, downwards);
  }

  /** Leaves tombstones out, whether {@link #stored()} comes before or after. Pages stay full. */
  public EntityQuery<R, S> excludeDeleted() {
    return with(query.skipping(Versions.DELETED));
  }

  /** The first entities, and whether more follow. */
  public EntityPage<R> page() {
    Page page = source.db().page(visible());
    return new EntityPage<>(
        page.rows().stream().map(view.result()).toList(), page.cursor(), page.stoppedEarly());
  }

  /**
   * The entities, fetched as the stream is consumed. It holds nothing open, and outside a
   * transaction it is no snapshot.
   */
  public Stream<R> stream() {
    return source.db().stream(visible()).map(view.result());
  }

  /** How many entities {@link #stream()} would give. Without {@link #where} none is read. */
  public long count() {
    return source.db().count(visible());
  }

  /**
   * Deletes the entities that the query finds, as {@link cosmoskv.Rows#deleteAll(Query)} does rows,
   * and counts them. A soft-deleting one leaves its tombstone. A query that gives tombstones too is
   * refused.
   */
  @CanIgnoreReturnValue
  public long deleteAll() {
    if (visible().unless() == null) {
      throw invalid(
          "deleteAll takes live entities, so add excludeDeleted(). To remove tombstones, use hardDeleteAll");
    }
    return source.db().deleteAll(visible(), true);
  }

  /**
   * Removes what the query finds for good, after {@link #stored()} tombstones too, and counts it.
   *
   * @param confirmation {@link cosmoskv.Database#CONFIRMATION}
   */
  @CanIgnoreReturnValue
  public long hardDeleteAll(String confirmation) {
    source.codec().requireConfirmed(confirmation);
    return source.db().deleteAll(visible());
  }

  private Query visible() {
    boolean down =
        downwards != null ? downwards : query.lower().isEmpty() && !query.upper().isEmpty();
    Query range = down ? query.descending() : query;
    // A newer release may have begun to leave tombstones.
    return view.tombstones() ? range : range.skipping(Versions.DELETED);
  }

  private Object[] bound(S value) {
    Tuple sort = source.sort();
    if (source.byStamp() && !sort.isEmpty()) {
      throw invalid("the stamp follows other sort components, so it takes no condition");
    } else if (source.byStamp()) {
      return Key.of(value).values().toArray();
    } else if (sort.isEmpty()) {
      throw invalid("the access pattern has no sort components to compare");
    }
    return source.codec().valuesOf(sort, value, Reason.INVALID_QUERY).values().toArray();
  }

  private EntityQuery<R, S> with(Query changed) {
    return new EntityQuery<>(source, view, changed, downwards);
  }

  private DatabaseException invalid(String fault) {
    return source.codec().fault(Reason.INVALID_QUERY, fault).inIndex(query.index());
  }
}
