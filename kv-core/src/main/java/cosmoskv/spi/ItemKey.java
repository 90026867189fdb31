package cosmoskv.spi;

/**
 * Where an item stands in its partition. Both parts are printable ASCII.
 *
 * @param pk a table, or one life of an index whose entries are items
 * @param sk the position within that
 */
public record ItemKey(String pk, String sk) {}
