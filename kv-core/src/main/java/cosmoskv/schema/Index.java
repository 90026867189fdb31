package cosmoskv.schema;

import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An index: rows with equal {@code eq} values, ranked by the {@code sort} columns and then by the
 * rest of the key. A row with a null in one of these columns is left out.
 *
 * @param name its name within the table
 * @param eq the columns that a query gives values for; one may be a list, which yields an entry for
 *     each distinct value
 * @param sort the columns that rank the entries; {@link #STAMP} ranks them by last change
 * @param unique whether no two rows may share their {@code eq} values
 * @param storage where its entries are kept, which changes the bill and no answer
 * @param unless a boolean column that leaves a row out while it is true, or null
 * @param casing how its strings are compared
 * @param isGuarded whether transactions may query it
 */
public record Index(
    String name,
    List<String> eq,
    List<String> sort,
    boolean unique,
    Storage storage,
    @Nullable String unless,
    Casing casing,
    boolean isGuarded) {
  /** The name under which an index sorts by {@link cosmoskv.Version#stamp()}. */
  public static final String STAMP = "_u";

  /** Where an index asks to keep its entries. */
  public enum Storage {
    /**
     * Where they are now. A new index is inline if it can be; otherwise key-only if its table has a
     * counter, and else copied.
     */
    AUTOMATIC,
    /**
     * In the row's own item, which adds no item to a write. Not for unique or multi-valued ones.
     */
    INLINE,
    /** In items with a copy of the row, which one request reads and every write rewrites. */
    COPIED,
    /** In items with the row's key, written only when they move. A read takes a second request. */
    KEY_ONLY
  }

  /** How an index compares strings. Each takes for equal all that those before it do. */
  public enum Casing {
    /** By code point. */
    EXACT,
    /**
     * Without letter case, but {@code é} as one character and as two are different. An index that
     * was stored so keeps its keys.
     */
    BLIND_AS_ENCODED,
    /** Without letter case, however the accents are encoded. */
    BLIND
  }

  /** Copies the lists. */
  public Index {
    eq = List.copyOf(eq);
    sort = List.copyOf(sort);
  }

  /** An index that ignores case, or does not. */
  public Index(
      String name,
      List<String> eq,
      List<String> sort,
      boolean unique,
      Storage storage,
      @Nullable String unless,
      boolean ignoreCase,
      boolean isGuarded) {
    this(
        name,
        eq,
        sort,
        unique,
        storage,
        unless,
        ignoreCase ? Casing.BLIND : Casing.EXACT,
        isGuarded);
  }

  /** Whether its strings are equal and ranked without regard to letter case. */
  public boolean ignoreCase() {
    return casing != Casing.EXACT;
  }

  /** How the column at a position of {@link Table#orderOf} is compared. The key's are exact. */
  public Casing casingOfOrder(int position) {
    return position < sort.size() ? casing : Casing.EXACT;
  }

  Index comparing(Casing other) {
    return new Index(name, eq, sort, unique, storage, unless, other, isGuarded);
  }

  /** A plain index. */
  public static Index on(String name, String... eq) {
    return new Index(name, List.of(eq), List.of(), false, Storage.AUTOMATIC, null, false, false);
  }

  /** A unique index. */
  public static Index uniqueOn(String name, String... eq) {
    return new Index(name, List.of(eq), List.of(), true, Storage.AUTOMATIC, null, false, false);
  }

  /** This index, ranked by these columns after any that it has. */
  public Index sortedBy(String... columns) {
    List<String> all = Stream.concat(sort.stream(), Stream.of(columns)).toList();
    return new Index(name, eq, all, unique, storage, unless, casing, isGuarded);
  }

  /** This index, blind to letter case. Rows keep their text as it was written. */
  public Index ignoringCase() {
    return comparing(Casing.BLIND);
  }

  /**
   * This index, which a transaction may query. Each write to one of its groups then also rewrites a
   * small item, which is how a transaction that read the group finds out.
   */
  public Index guarded() {
    return new Index(name, eq, sort, unique, storage, unless, casing, true);
  }

  /** This index, {@linkplain Storage#INLINE inline}. */
  public Index inlined() {
    return storedAs(Storage.INLINE);
  }

  /** This index, {@linkplain Storage#COPIED copied}. */
  public Index copied() {
    return storedAs(Storage.COPIED);
  }

  /** This index, {@linkplain Storage#KEY_ONLY key-only}. */
  public Index keyOnly() {
    return storedAs(Storage.KEY_ONLY);
  }

  private Index storedAs(Storage wanted) {
    return new Index(name, eq, sort, unique, wanted, unless, casing, isGuarded);
  }

  /** This index, without the rows in which {@code booleanColumn} is true. */
  public Index skipping(String booleanColumn) {
    String flag =
        Once.set(unless, booleanColumn, "Index '" + name + "'", "it can skip by one column only");
    return new Index(name, eq, sort, unique, storage, flag, casing, isGuarded);
  }

  /** Whether both give the same answers whatever their names, storage and guards. */
  public boolean answersLike(Index other) {
    return eq.equals(other.eq)
        && sort.equals(other.sort)
        && unique == other.unique
        && casing == other.casing
        && Objects.equals(unless, other.unless);
  }

  /** Whether this refuses every row that the other does, so that keeping the other does no harm. */
  public boolean implies(Index other) {
    return !other.unique
        || (unique
            && other.eq.containsAll(eq)
            && casing.compareTo(other.casing) >= 0
            && (unless == null || unless.equals(other.unless)));
  }

  /** The {@code eq} and {@code sort} columns, without the stamp. */
  public List<String> columns() {
    return Stream.concat(eq.stream(), sort.stream())
        .filter(column -> !column.equals(STAMP))
        .toList();
  }
}
