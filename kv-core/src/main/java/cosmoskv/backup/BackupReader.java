package cosmoskv.backup;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Maps;
import cosmoskv.DatabaseException;
import cosmoskv.StoredRow;
import cosmoskv.backup.BackupFile.Header;
import cosmoskv.schema.SchemaJson;
import cosmoskv.spi.Range;
import cosmoskv.spi.TableLayout;
import java.io.BufferedReader;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads a backup file whose checksum holds, a page of rows at a time. */
public final class BackupReader implements Closeable {
  /** Keeps a page of large rows small. */
  private static final int PAGE_CHARS = 8 << 20;

  /**
   * Rows of one table in one partition.
   *
   * @param line the number of the last of their lines
   */
  record Page(String partition, TableLayout table, List<StoredRow> rows, long line) {}

  private final Path file;
  private final BufferedReader in;
  private @Nullable Header header;
  private Map<String, TableLayout> tables = Map.of();
  private String partition = "";
  private @Nullable TableLayout table;
  private long line;
  private long chars;
  private boolean ended;

  BackupReader(Path file) throws IOException {
    this.file = file;
    this.in = Files.newBufferedReader(file);
  }

  Header header() throws IOException {
    if (header == null) {
      JsonNode node = nextLine();
      try {
        header = Header.parse(node);
        tables = Maps.uniqueIndex(header.tables(), TableLayout::name);
      } catch (DatabaseException | DateTimeException | IllegalArgumentException e) {
        throw fault(String.valueOf(e.getMessage()));
      }
    }
    return header;
  }

  /** The next page, or null at the end. */
  @Nullable Page next() throws IOException {
    header();
    while (!ended) {
      String inPartition = partition;
      TableLayout layout = table;
      List<StoredRow> rows = new ArrayList<>();
      long last = line;
      for (chars = 0; rows.size() < Range.MAX_LIMIT && chars < PAGE_CHARS; last = line) {
        JsonNode node = nextLine();
        if (!node.has("row")) {
          enter(node);
          break;
        } else if (layout == null) {
          throw fault("a row stands before any table");
        }
        rows.add(row(layout, node));
      }
      if (layout != null && !rows.isEmpty()) {
        return new Page(inPartition, layout, rows, last);
      }
    }
    return null;
  }

  private void enter(JsonNode node) {
    ended = node.has("sha256");
    partition = node.path("partition").asText();
    table = tables.get(node.path("table").asText());
    if (table == null && !ended) {
      throw fault("it names no table of the backup's schemas");
    }
  }

  private StoredRow row(TableLayout layout, JsonNode node) {
    try {
      return BackupFile.parse(layout, node);
    } catch (DatabaseException e) {
      throw fault(String.valueOf(e.getMessage()));
    }
  }

  private JsonNode nextLine() throws IOException {
    String text = in.readLine();
    line++;
    if (text == null) {
      throw fault("the file ends early");
    }
    chars += text.length();
    try {
      return SchemaJson.MAPPER.readTree(text);
    } catch (JsonProcessingException e) {
      // The cause is left out because it quotes the row.
      throw fault("it is not JSON");
    }
  }

  private DatabaseException fault(String fault) {
    return BackupFile.damaged(file, "line " + line + ": " + fault);
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
