package cosmoskv.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import cosmoskv.Database;
import cosmoskv.Key;
import cosmoskv.Row;
import cosmoskv.StoredRow;
import cosmoskv.schema.Column;
import cosmoskv.schema.Schema;
import cosmoskv.schema.Table;
import cosmoskv.sqlite.Sqlite;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the import of a container keeps on disk: how far it has come, and which document has taken
 * each key. Ids repeat across partitions, and a stored row cannot tell a second document from the
 * first one read again.
 */
final class Checkpoint implements AutoCloseable {
  private static final String JOB = "job";
  private static final String OWNERS = "owners";
  private static final Schema SCHEMA =
      Schema.of(
          "import-checkpoint",
          1,
          Table.builder(JOB)
              .columns(
                  Column.integer("id"),
                  Column.string("job"),
                  Column.string("position").orNull(),
                  Column.string("lastKey").list())
              .key("id")
              .build(),
          Table.builder(OWNERS)
              .columns(Column.string("key"), Column.string("document"))
              .key("key")
              .build());

  private final Path file;
  private final String job;
  private final Database database;
  private boolean kept;

  /** Opens or starts the checkpoint of a job. Without a file it lasts for this run alone. */
  Checkpoint(@Nullable Path given, String job) throws IOException {
    this.job = job;
    kept = given != null;
    file =
        given != null
            ? Connection.regularFile("--checkpoint", given)
            : Files.createTempFile("cosmoskv-import-", ".db");
    if (!kept) {
      // For Ctrl-C, which closes nothing.
      Stream.of("", "-wal", "-shm").forEach(end -> new File(file + end).deleteOnExit());
    }
    if (Files.exists(file) && Files.size(file) > 0) {
      // The file is removed in the end, so it must not be a database that was named by mistake.
      try (Database other = Sqlite.open(file)) {
        if (!other.schemas().stream().map(Schema::id).toList().equals(List.of(SCHEMA.id()))) {
          throw Failure.wrongCall("--checkpoint: " + file + " is not the checkpoint of an import");
        }
      }
    } else {
      Sqlite.migrate(file, SCHEMA);
    }
    database = Sqlite.open(file, SCHEMA);
    Optional<StoredRow> saved = database.get(JOB, Key.of(0));
    if (saved.isEmpty()) {
      advance(null, List.of());
    } else if (!saved.get().getString("job").equals(job)) {
      database.close();
      throw Failure.wrongCall(
          "--checkpoint: %s belongs to the import of %s"
              .formatted(file, saved.get().getString("job")));
    }
  }

  /** Where the documents that may not be in yet begin; null at the start. */
  @Nullable String position() {
    return (String) database.require(JOB, Key.of(0)).get("position");
  }

  /** The key of the last row before the position, as text; empty if there was none. */
  List<String> lastKey() {
    return ((List<?>) requireNonNull(database.require(JOB, Key.of(0)).get("lastKey")))
        .stream().map(String::valueOf).toList();
  }

  void advance(@Nullable String position, List<String> lastKey) {
    database.put(JOB, Row.of("id", 0, "job", job, "position", position, "lastKey", lastKey));
  }

  /** Gives each free key to its document, and returns the document that has each key. */
  List<String> claim(List<Key> keys, List<String> documents) {
    List<String> digests = keys.stream().map(Checkpoint::digest).toList();
    Map<String, String> owners = new HashMap<>();
    database.getAll(OWNERS, digests.stream().map(Key::of).toList()).stream()
        .flatMap(Optional::stream)
        .forEach(row -> owners.put(row.getString("key"), row.getString("document")));
    List<Row> fresh = new ArrayList<>();
    List<String> result = new ArrayList<>();
    for (int i = 0; i < digests.size(); i++) {
      String owner = owners.putIfAbsent(digests.get(i), documents.get(i));
      if (owner == null) {
        fresh.add(Row.of("key", digests.get(i), "document", documents.get(i)));
      }
      result.add(owner == null ? documents.get(i) : owner);
    }
    database.insertAll(OWNERS, fresh);
    return result;
  }

  /** Equal keys, such as the decimals 1.0 and 1.00, have one digest. */
  private static String digest(Key key) {
    Hasher hasher = Hashing.sha256().newHasher();
    for (Object value : key.values()) {
      String text = value instanceof Key.Ranked ranked ? ranked.order() : value.toString();
      hasher.putInt(text.length()).putString(text, UTF_8);
    }
    return hasher.hash().toString().substring(0, 32);
  }

  /** Has the file removed on closing, since the import is complete. */
  void complete() {
    kept = false;
  }

  @Override
  public void close() throws IOException {
    database.close();
    if (!kept && Files.exists(file)) {
      // A link stays, and its target goes.
      Files.delete(file.toRealPath());
    }
  }
}
