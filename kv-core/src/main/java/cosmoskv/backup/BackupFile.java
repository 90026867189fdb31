package cosmoskv.backup;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.Row;
import cosmoskv.StoredRow;
import cosmoskv.Version;
import cosmoskv.admin.BackupSummary;
import cosmoskv.catalog.Catalog;
import cosmoskv.catalog.SettingsJson;
import cosmoskv.catalog.StoredSchema;
import cosmoskv.schema.SchemaJson;
import cosmoskv.spi.StorageLayout;
import cosmoskv.spi.TableLayout;
import cosmoskv.values.RowJson;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;

/**
 * The lines of a backup file: a header, then sections that each name a partition and a table and
 * list rows, and last the SHA-256 of all that came before.
 */
public final class BackupFile {

  /** The text of every backup starts with these bytes, whatever its format. */
  private static final String MAGIC = "{\"backup\":\"cosmos-kv\",";

  private static final String TRAILER = "{\"sha256\":\"";

  /**
   * The first line.
   *
   * @param source the {@link Catalog#fingerprint()} of the database
   * @param partition the only one that was saved, or null
   */
  record Header(
      Instant began, String source, @Nullable String partition, List<StoredSchema> schemas) {
    List<TableLayout> tables() {
      return Stream.concat(
              schemas.stream().flatMap(schema -> schema.tables().stream()),
              Stream.of(Catalog.RECEIPTS))
          .toList();
    }

    BackupSummary summary(long partitions, long rows) {
      return new BackupSummary(
          began, schemas.stream().map(StoredSchema::schema).toList(), partitions, rows);
    }

    ObjectNode toJson() {
      ObjectNode node =
          SchemaJson.object()
              .put("backup", "cosmos-kv")
              .put("format", SettingsJson.formatOf(schemas));
      node.put("began", began.toString()).put("source", source);
      if (partition != null) {
        node.put("only", partition);
      }
      node.putArray("schemas").addAll(schemas.stream().map(SettingsJson::write).toList());
      return node;
    }

    static Header parse(JsonNode node) {
      if (node.path("format").asInt() < 1
          || node.path("format").asInt() > StorageLayout.LATEST_FORMAT) {
        throw new DatabaseException(
            Reason.CANNOT_DECODE,
            "it has format "
                + node.path("format")
                + ", and this release reads 1 to "
                + StorageLayout.LATEST_FORMAT);
      }
      List<StoredSchema> schemas = new ArrayList<>();
      node.path("schemas").forEach(schema -> schemas.add(SettingsJson.read(schema)));
      return new Header(
          Instant.parse(node.path("began").asText()),
          node.path("source").asText(),
          node.path("only").textValue(),
          schemas);
    }
  }

  private BackupFile() {}

  static byte[] line(TableLayout table, StoredRow row) {
    ObjectNode node = SchemaJson.object();
    node.put("v", row.version().number()).put("u", row.version().stamp());
    if (row.expiresAt() != StoredRow.NEVER) {
      node.put("expires", row.expiresAt());
    }
    return bytes(node.set("row", RowJson.write(table.table(), row)));
  }

  static byte[] bytes(JsonNode node) {
    try {
      return SchemaJson.MAPPER.writeValueAsBytes(node);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static StoredRow parse(TableLayout table, JsonNode node) {
    JsonNode number = node.path("v");
    JsonNode expires = node.path("expires");
    if (!(number.canConvertToLong() && number.asLong() >= 0 && node.path("u").isTextual())
        || !(expires.isMissingNode() || expires.canConvertToLong())) {
      throw new DatabaseException(Reason.CANNOT_DECODE, "a row's version or expiry is malformed");
    }
    Row row = RowJson.row(table.table(), node.path("row"));
    var version = new Version(number.asLong(), node.path("u").asText());
    return table.row(row, version, expires.asLong(StoredRow.NEVER));
  }

  static String trailer(String checksum) {
    return TRAILER + checksum + "\"}";
  }

  static boolean startsAsBackup(Path file) throws IOException {
    try (var lines = new Lines(file)) {
      return Arrays.equals(lines.start(MAGIC.length()), MAGIC.getBytes(US_ASCII));
    } catch (EOFException | ZipException e) {
      return false;
    }
  }

  /** The checksum of a file that is whole. */
  static String verify(Path file) throws IOException {
    if (!startsAsBackup(file)) {
      throw damaged(file, "it does not start as a backup does, so it is none, or was converted");
    }
    Hasher hasher = Hashing.sha256().newHasher();
    try (var lines = new Lines(file)) {
      byte[] line = lines.next();
      for (; line != null && lines.hasMore(); line = lines.next()) {
        hasher.putBytes(line).putByte((byte) '\n');
      }
      String end = line == null ? "" : new String(line, US_ASCII);
      String checksum = hasher.hash().toString();
      if (!end.startsWith(TRAILER) || end.length() != trailer(checksum).length()) {
        throw damaged(
            file, "it does not end with its checksum, so it was cut off, edited or converted");
      } else if (!end.equals(trailer(checksum))) {
        throw damaged(file, "its checksum does not match, so it was damaged or edited");
      }
      return checksum;
    }
  }

  /** Work on a file that is whole. */
  interface Use {
    BackupSummary of(Header header, String checksum) throws IOException;
  }

  /** Checks a file, and runs the work. */
  static BackupSummary use(Path file, Use work) {
    try {
      Destination.requireNoSpecialFile(file);
      String checksum = verify(file);
      Header header;
      try (var in = new BackupReader(file)) {
        header = in.header();
      }
      return work.of(header, checksum);
    } catch (IOException e) {
      throw failure("read", file, e);
    } catch (UncheckedIOException e) {
      throw failure("read", file, requireNonNull(e.getCause()));
    }
  }

  static DatabaseException damaged(Path file, String fault) {
    return new DatabaseException(Reason.CANNOT_DECODE, file + " cannot be restored: " + fault);
  }

  static DatabaseException failure(String action, Path file, IOException e) {
    String cause =
        e instanceof NoSuchFileException
            ? "there is no such file or directory"
            : e instanceof AccessDeniedException ? "permission denied" : e.getMessage();
    return new DatabaseException(
        Reason.BACKEND_FAILURE, "Cannot " + action + " " + file + ": " + cause, e);
  }
}
