package cosmoskv.entity;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Utf8;
import com.google.common.hash.Hashing;
import com.google.common.io.ByteArrayDataInput;
import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import com.google.common.primitives.Bytes;
import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.Key;
import cosmoskv.Query;
import cosmoskv.Row;
import cosmoskv.StoredRow;
import cosmoskv.schema.Column;
import cosmoskv.schema.ColumnType;
import cosmoskv.schema.Index;
import cosmoskv.schema.Table;
import cosmoskv.spi.Range;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * The cursors of one query: the values that rank an entity, then a checksum of these and the query,
 * in base64url.
 *
 * <p>The checksum catches a damaged cursor and one from another query. It is no signature and need
 * not be one: a cursor gives only a position, and the range comes from the query.
 */
record Cursors(String partition, Query query, List<Column> order) {
  private static final int CHECKSUM_BYTES = 8;

  /** Above the length that any one value takes. */
  private static final int MAX_CHARS_PER_VALUE = 8 * Table.MAX_KEY_BYTES;

  String at(StoredRow row) {
    ByteArrayDataOutput out = ByteStreams.newDataOutput();
    for (Column column : order) {
      String name = column.name();
      write(out, name.equals(Index.STAMP) ? row.version().stamp() : requireNonNull(row.get(name)));
    }
    return seal(out.toByteArray());
  }

  Row position(String cursor) {
    if (cursor.length() > MAX_CHARS_PER_VALUE * (order.size() + 1)) {
      throw malformed();
    }
    try {
      byte[] bytes = Base64.getUrlDecoder().decode(cursor);
      byte[] values = Arrays.copyOf(bytes, Math.max(0, bytes.length - CHECKSUM_BYTES));
      if (!seal(values).equals(cursor)) {
        throw malformed();
      }
      ByteArrayDataInput in = ByteStreams.newDataInput(values);
      Map<String, Object> position = new HashMap<>();
      for (Column column : order) {
        position.put(column.name(), read(in, column.type()));
        column.keyValue(requireNonNull(position.get(column.name())), false);
      }
      return Row.from(position);
    } catch (IllegalArgumentException | IllegalStateException | DatabaseException e) {
      throw malformed();
    }
  }

  private String seal(byte[] values) {
    ByteArrayDataOutput out = ByteStreams.newDataOutput();
    write(
        out,
        Key.of(partition, query.table(), Objects.toString(query.index(), ""), query.reversed()));
    write(out, Key.of(order.stream().map(Column::name).toArray()));
    write(out, query.eq());
    for (Range.Bound bound : Arrays.asList(query.lower(), query.upper())) {
      write(out, bound == null ? Key.of() : bound.prefix());
      write(out, bound != null && bound.inclusive());
    }
    out.write(values);
    byte[] checksum = Hashing.farmHashFingerprint64().hashBytes(out.toByteArray()).asBytes();
    return Base64.getUrlEncoder().withoutPadding().encodeToString(Bytes.concat(values, checksum));
  }

  private static void write(ByteArrayDataOutput out, Object value) {
    if (value instanceof Key key) {
      out.writeInt(key.size());
      key.values().forEach(each -> write(out, each));
    } else if (value instanceof Key.Ranked ranked) {
      write(out, ranked.order());
    } else if (value instanceof Key.Prefix prefix) {
      write(out, prefix.toString());
    } else if (value instanceof String text) {
      byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
      out.writeShort(bytes.length);
      out.write(bytes);
    } else if (value instanceof Long number) {
      out.writeLong(number);
    } else if (value instanceof Double number) {
      out.writeDouble(number);
    } else {
      out.writeBoolean((Boolean) value);
    }
  }

  private Object read(ByteArrayDataInput in, ColumnType type) {
    Object value =
        switch (type) {
          case INTEGER -> in.readLong();
          case NUMBER -> in.readDouble();
          case BOOLEAN -> in.readBoolean();
          default -> {
            byte[] bytes = new byte[in.readUnsignedShort()];
            in.readFully(bytes);
            if ((type == ColumnType.STRING && bytes.length > Table.MAX_KEY_BYTES)
                || !Utf8.isWellFormed(bytes)) {
              throw malformed();
            }
            yield new String(bytes, StandardCharsets.UTF_8);
          }
        };
    if (value instanceof Double number && !Double.isFinite(number)) {
      throw malformed();
    }
    return value;
  }

  private DatabaseException malformed() {
    return new DatabaseException(
            Reason.INVALID_QUERY,
            Codec.place(query.table()) + ": the cursor is malformed, or from another query")
        .inTable(query.table())
        .inIndex(query.index());
  }
}
