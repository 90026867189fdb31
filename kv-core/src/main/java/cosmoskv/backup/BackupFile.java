package cosmoskv.backup;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.hash.Hashing;
import com.google.common.io.ByteSource;
import com.google.common.io.MoreFiles;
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
import cosmoskv.spi.TableLayout;
import cosmoskv.values.RowJson;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * The lines of a backup file: a header, then sections that each name a partition and a table and
 * list rows, and last the SHA-256 of all that came before.
 */
public final class BackupFile {
  static final int FORMAT = 2;

  /** Every backup starts with these bytes, whatever its format. */
  private static final String MAGIC = "{\"backup\":\"cosmos-kv\",";

  static final int TRAILER_BYTES = trailer("0".repeat(64)).length();

  /**
   * The first line.
   *
   * @param source the stamp of the database's settings, which no other database or state has
   */
  record Header(Instant began, String source, List<StoredSchema> schemas) {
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
      ObjectNode node = SchemaJson.object().put("backup", "cosmos-kv").put("format", FORMAT);
      node.put("began", began.toString()).put("source", source);
      node.putArray("schemas").addAll(schemas.stream().map(SettingsJson::write).toList());
      return node;
    }

    static Header parse(JsonNode node) {
      if (node.path("format").asInt() < 1 || node.path("format").asInt() > FORMAT) {
        throw new DatabaseException(
            Reason.CANNOT_DECODE,
            "it has format " + node.path("format") + ", and this release reads 1 to " + FORMAT);
      }
      List<StoredSchema> schemas = new ArrayList<>();
      node.path("schemas").forEach(schema -> schemas.add(SettingsJson.read(schema)));
      return new Header(
          Instant.parse(node.path("began").asText()), node.path("source").asText(), schemas);
    }
  }

  private BackupFile() {}

  static ObjectNode write(TableLayout table, StoredRow row) {
    ObjectNode node = SchemaJson.object();
    node.put("v", row.version().number()).put("u", row.version().stamp());
    if (row.expiresAt() != StoredRow.NEVER) {
      node.put("expires", row.expiresAt());
    }
    return node.set("row", RowJson.write(table.table(), row));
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
    return "{\"sha256\":\"" + checksum + "\"}\n";
  }

  static String checksum(ByteSource bytes) throws IOException {
    return bytes.hash(Hashing.sha256()).toString();
  }

  static boolean startsAsBackup(Path file) throws IOException {
    return MoreFiles.asByteSource(file)
        .slice(0, MAGIC.length())
        .contentEquals(ByteSource.wrap(MAGIC.getBytes(US_ASCII)));
  }

  /** The checksum of a file that is whole. */
  static String verify(Path file) throws IOException {
    if (!startsAsBackup(file)) {
      throw damaged(file, "it does not start as a backup does");
    }
    ByteSource bytes = MoreFiles.asByteSource(file);
    long body = Math.max(0, bytes.size() - TRAILER_BYTES);
    String end = bytes.slice(body, TRAILER_BYTES).asCharSource(US_ASCII).read();
    if (!end.matches("\\{\"sha256\":\".{64}\"}\n")) {
      throw damaged(
          file, "it does not end with its checksum, so it was cut off, edited or converted");
    }
    String checksum = checksum(bytes.slice(0, body));
    if (!end.equals(trailer(checksum))) {
      throw damaged(file, "its checksum does not match, so it was damaged or edited");
    }
    return checksum;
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
