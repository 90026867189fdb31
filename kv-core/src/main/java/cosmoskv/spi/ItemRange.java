package cosmoskv.spi;

import org.jspecify.annotations.Nullable;

/**
 * Items in the order of their {@code sk}, or of an inline slot.
 *
 * @param pk the items' {@code pk}. A range of a slot never spans two, so a store may ignore it
 *     there.
 * @param slot the slot to read by, or {@link #BY_KEY}
 * @param from the lowest value, inclusive
 * @param to the end, exclusive, which is above {@code from}
 * @param descending whether to read from the top
 * @param limit the most items to return
 * @param expiredBy a store that is paid by the item may leave out those that expire at this time or
 *     earlier, in epoch milliseconds
 */
public record ItemRange(
    String pk, int slot, String from, String to, boolean descending, int limit, long expiredBy) {
  /** The {@code slot} of a range of {@code sk}. */
  public static final int BY_KEY = -1;

  /** The {@code expiredBy} of a range that is read whole. */
  public static final long NONE_EXPIRED = Long.MIN_VALUE;

  /** A range that is read whole. */
  public ItemRange(String pk, int slot, String from, String to, boolean descending, int limit) {
    this(pk, slot, from, to, descending, limit, NONE_EXPIRED);
  }

  /** The value of the item that this range orders by, or null if its slot is empty. */
  public @Nullable String positionOf(Item item) {
    return slot == BY_KEY ? item.key().sk() : item.slots().get(slot);
  }
}
