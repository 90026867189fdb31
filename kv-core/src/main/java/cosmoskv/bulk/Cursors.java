package cosmoskv.bulk;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Utf8;
import com.google.common.collect.Lists;
import com.google.common.hash.Hashing;
import com.google.common.io.ByteArrayDataInput;
import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import com.google.common.math.IntMath;
import com.google.common.primitives.Bytes;
import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.Key;
import cosmoskv.Query;
import cosmoskv.Row;
import cosmoskv.StoredRow;
import cosmoskv.catalog.Catalog;
import cosmoskv.catalog.Tables;
import cosmoskv.commit.Session;
import cosmoskv.schema.Column;
import cosmoskv.schema.ColumnType;
import cosmoskv.schema.Index;
import cosmoskv.schema.Index.Casing;
import cosmoskv.schema.Table;
import cosmoskv.spi.Environment;
import cosmoskv.spi.Range;
import cosmoskv.spi.TableLayout;
import cosmoskv.values.RowErrors;
import cosmoskv.values.Values;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * The cursors of one query, in base64url.
 *
 * <p>One that stands at a row which the caller was given is the values that rank it, then a
 * checksum of these and the query. The checksum catches a damaged cursor and one from another
 * query. It is no signature and need not be one: a cursor gives only a position, and the range
 * comes from the query.
 *
 * <p>One that stands at a row which a filter left out is sealed: a nonce, then the values under
 * AES-GCM, padded so that their length does not show.
 */
record Cursors(
    Session session, Catalog catalog, Query query, Key eq, Ordering ordering, List<Column> order) {
  private static final int NONCE_BYTES = 12;
  private static final int TAG_BITS = 128;
  private static final int PADDED_BYTES = 256;
  private static final int CHECKSUM_BYTES = 8;

  /** Above the length that any one value takes. */
  private static final int MAX_CHARS_PER_VALUE = 8 * Table.MAX_KEY_BYTES;

  static Cursors of(Session session, Tables tables, Query query) {
    Table table = tables.declared(query.table());
    Index index = null;
    Key eq = Key.of();
    if (query.index() != null) {
      var unused = tables.index(query.table(), query.index());
      index = table.index(query.index()).orElseThrow();
      eq =
          Values.tuple(
              table,
              index.eq(),
              at -> Index.Casing.EXACT,
              query.eq(),
              "index '" + index.name() + "'",
              Reason.INVALID_QUERY);
    }
    var ordering = new Ordering(table, index);
    return new Cursors(
        session,
        tables.catalog(),
        query,
        eq,
        ordering,
        Lists.transform(
            ordering.columns(), name -> table.column(name).orElseGet(() -> Column.string(name))));
  }

  String at(StoredRow row) {
    return checked(valuesOf(row));
  }

  String sealedAt(StoredRow row) {
    byte[] values = valuesOf(row);
    byte[] padded =
        Arrays.copyOf(values, Math.max(PADDED_BYTES, IntMath.ceilingPowerOfTwo(values.length)));
    Environment environment = session.engine.options().environment();
    byte[] nonce =
        ByteBuffer.allocate(NONCE_BYTES)
            .putLong(environment.random())
            .putInt((int) environment.random())
            .array();
    return text(Bytes.concat(nonce, crypt(Cipher.ENCRYPT_MODE, nonce, padded)));
  }

  private byte[] valuesOf(StoredRow row) {
    ByteArrayDataOutput out = ByteStreams.newDataOutput();
    for (Column column : order) {
      String name = column.name();
      write(
          out, name.equals(Index.STAMP) ? TableLayout.stampOf(row) : requireNonNull(row.get(name)));
    }
    return out.toByteArray();
  }

  Row position(String cursor) {
    if (cursor.length() > MAX_CHARS_PER_VALUE * (order.size() + 1)) {
      throw malformed();
    }
    try {
      byte[] bytes = Base64.getUrlDecoder().decode(cursor);
      byte[] values = Arrays.copyOf(bytes, Math.max(0, bytes.length - CHECKSUM_BYTES));
      if (!checked(values).equals(cursor)) {
        if (bytes.length < NONCE_BYTES + PADDED_BYTES || !text(bytes).equals(cursor)) {
          throw malformed();
        }
        values =
            crypt(
                Cipher.DECRYPT_MODE,
                Arrays.copyOf(bytes, NONCE_BYTES),
                Arrays.copyOfRange(bytes, NONCE_BYTES, bytes.length));
      }
      ByteArrayDataInput in = ByteStreams.newDataInput(values);
      Map<String, Object> position = new HashMap<>();
      for (Column column : order) {
        position.put(column.name(), read(in, column.type()));
        column.keyValue(requireNonNull(position.get(column.name())), Casing.EXACT);
      }
      return Row.from(position);
    } catch (IllegalArgumentException | IllegalStateException | DatabaseException e) {
      throw malformed();
    }
  }

  private String checked(byte[] values) {
    byte[] checksum =
        Hashing.farmHashFingerprint64().hashBytes(Bytes.concat(identity(), values)).asBytes();
    return text(Bytes.concat(values, checksum));
  }

  private byte[] crypt(int mode, byte[] nonce, byte[] input) {
    byte[] key = Hashing.sha256().hashString(catalog.secret(), StandardCharsets.UTF_8).asBytes();
    try {
      Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
      cipher.init(mode, new SecretKeySpec(key, "AES"), new GCMParameterSpec(TAG_BITS, nonce));
      cipher.updateAAD(identity());
      return cipher.doFinal(input);
    } catch (AEADBadTagException e) {
      throw malformed();
    } catch (GeneralSecurityException e) {
      throw new AssertionError("Every Java platform has AES-GCM", e);
    }
  }

  private static String text(byte[] bytes) {
    return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
  }

  /** What tells this query from those that its cursors do not suit. */
  private byte[] identity() {
    ByteArrayDataOutput out = ByteStreams.newDataOutput();
    write(
        out,
        Key.of(
            session.partition,
            query.table(),
            Objects.toString(query.index(), ""),
            query.reversed()));
    write(out, Key.of(order.stream().map(Column::name).toArray()));
    write(out, eq);
    for (Range.Bound bound :
        Arrays.asList(
            ordering.tightest(query.lower(), true), ordering.tightest(query.upper(), false))) {
      List<Object> values = bound == null ? List.of() : bound.prefix().values();
      out.writeInt(values.size());
      for (int i = 0; i < values.size(); i++) {
        Object value = values.get(i);
        write(
            out, value instanceof Key.Prefix ? value : order.get(i).keyValue(value, Casing.EXACT));
      }
      write(out, bound != null && bound.inclusive());
    }
    return out.toByteArray();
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
    return RowErrors.of(
            Reason.INVALID_QUERY, query.table(), "the cursor is malformed, or from another query")
        .inIndex(query.index());
  }
}
