package cosmoskv.backup;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.io.MoreFiles;
import cosmoskv.StoredRow;
import cosmoskv.admin.BackupSummary;
import cosmoskv.backup.BackupFile.Header;
import cosmoskv.schema.SchemaJson;
import cosmoskv.spi.TableLayout;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes a backup file, and can take its last rows back. */
final class BackupWriter implements Closeable {
  /** A point in the file. */
  record Mark(long bytes, long partitions, long rows, @Nullable String partition) {}

  private final Path file;
  private final Header header;
  private final FileChannel channel;
  private final OutputStream out;
  private @Nullable String partition;
  private @Nullable String table;
  private long partitions;
  private long rows;

  /** Starts {@code file} anew. */
  BackupWriter(Path file, Header header) throws IOException {
    this.file = file;
    this.header = header;
    channel =
        FileChannel.open(file, StandardOpenOption.WRITE, StandardOpenOption.TRUNCATE_EXISTING);
    out = new BufferedOutputStream(Channels.newOutputStream(channel), 1 << 16);
    line(header.toJson());
  }

  /** Adds rows. All those of a partition must come together. */
  void write(String inPartition, TableLayout layout, List<StoredRow> page) {
    for (StoredRow row : page) {
      if (!inPartition.equals(partition) || !layout.name().equals(table)) {
        partitions += inPartition.equals(partition) ? 0 : 1;
        partition = inPartition;
        table = layout.name();
        line(SchemaJson.object().put("partition", partition).put("table", table));
      }
      line(BackupFile.write(layout, row));
      rows++;
    }
  }

  private void line(JsonNode node) {
    try {
      out.write(SchemaJson.MAPPER.writeValueAsBytes(node));
      out.write('\n');
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Mark mark() throws IOException {
    out.flush();
    return new Mark(channel.position(), partitions, rows, partition);
  }

  void rewind(Mark mark) throws IOException {
    out.flush();
    channel.truncate(mark.bytes());
    partitions = mark.partitions();
    rows = mark.rows();
    partition = mark.partition();
    table = null;
  }

  /** Ends the file, and returns once it is on the disk. */
  BackupSummary finish() throws IOException {
    out.flush();
    out.write(
        BackupFile.trailer(BackupFile.checksum(MoreFiles.asByteSource(file))).getBytes(US_ASCII));
    out.flush();
    channel.force(true);
    return header.summary(partitions, rows);
  }

  @Override
  public void close() throws IOException {
    out.close();
  }
}
