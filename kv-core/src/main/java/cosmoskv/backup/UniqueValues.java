package cosmoskv.backup;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.hash.Hashing;
import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.Key;
import cosmoskv.StoredRow;
import cosmoskv.admin.BackupSummary;
import cosmoskv.admin.Progress.Stage;
import cosmoskv.backup.BackupReader.Page;
import cosmoskv.spi.IndexLayout;
import cosmoskv.spi.TableLayout;
import cosmoskv.values.RowErrors;
import cosmoskv.values.RowJson;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.LongStream;

/**
 * Makes sure that no two rows of a backup share a unique value, so that it can be restored.
 *
 * <p>A value that moves from a row that has been copied to one that has not stands twice in the
 * file. Such rows are found by the hashes of their values, which go to a file and are sorted a
 * slice at a time, and are read again. Their new values may clash in turn, so this repeats, and all
 * the rows that have ever clashed are read together. Each round has its own hash function, so a
 * chance collision costs one round.
 */
final class UniqueValues {
  private static final int ROUNDS = 30;
  private static final int HASHES_IN_MEMORY = 2_000_000;

  private record Place(String partition, String table) {}

  private final Backup backup;
  private final Path draft;
  private final Map<Place, Set<Key>> contested = new LinkedHashMap<>();
  private int round;
  private String example = "";

  private UniqueValues(Backup backup, Path draft) {
    this.backup = backup;
    this.draft = draft;
  }

  /** Corrects the file, and returns what it then holds. */
  static BackupSummary settle(Backup backup, Path draft, BackupSummary written) throws IOException {
    if (backup.header().tables().stream().allMatch(table -> uniques(table).isEmpty())) {
      return written;
    }
    return new UniqueValues(backup, draft).settle(written);
  }

  private BackupSummary settle(BackupSummary written) throws IOException {
    BackupSummary summary = written;
    for (Set<Long> clashes = clashes(); !clashes.isEmpty(); clashes = clashes()) {
      note(clashes);
      if (round++ == ROUNDS) {
        throw new DatabaseException(
            Reason.UNIQUE_VIOLATION,
            "The backup could not be restored, as "
                + example
                + " shares a unique value with another each time that they are read. Run a check");
      }
      summary = reread();
    }
    return summary;
  }

  private static List<IndexLayout> uniques(TableLayout table) {
    return table.indexes().stream().filter(life -> life.index().unique()).toList();
  }

  private List<Long> hashes(Page page, List<IndexLayout> uniques, StoredRow row) {
    List<Long> hashes = new ArrayList<>();
    for (IndexLayout life : uniques) {
      for (Key values : page.table().groupsOf(life, row)) {
        Key place = Key.of(page.partition(), row.table(), life.name());
        String text =
            RowJson.write(place).toString()
                + RowJson.write(
                    new Key(
                        Lists.transform(
                            values.values(),
                            value -> value instanceof Key.Ranked ranked ? ranked.order() : value)));
        hashes.add(Hashing.murmur3_128(round).hashUnencodedChars(text).asLong());
      }
    }
    return hashes;
  }

  private Set<Long> clashes() throws IOException {
    try (var spool = new Scratch(draft)) {
      long count = 0;
      try (var in = new BackupReader(draft);
          var out =
              new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(spool.path())))) {
        for (Page page; (page = in.next()) != null; ) {
          List<IndexLayout> uniques = uniques(page.table());
          for (StoredRow row : page.rows()) {
            for (long hash : hashes(page, uniques, row)) {
              out.writeLong(hash);
              count++;
            }
          }
          backup
              .job()
              .report(Stage.VERIFYING, page.partition(), page.table().name(), page.rows().size());
        }
      }
      Set<Long> clashes = new HashSet<>();
      long slices = 1 + count / HASHES_IN_MEMORY;
      for (long slice = 0; slice < slices; slice++) {
        long[] hashes = slice(spool.path(), count, slice, slices);
        Arrays.sort(hashes);
        for (int i = 1; i < hashes.length; i++) {
          if (hashes[i] == hashes[i - 1]) {
            clashes.add(hashes[i]);
          }
        }
      }
      return clashes;
    }
  }

  private static long[] slice(Path spool, long count, long slice, long slices) throws IOException {
    LongStream.Builder hashes = LongStream.builder();
    try (var in = new DataInputStream(new BufferedInputStream(Files.newInputStream(spool)))) {
      for (long i = 0; i < count; i++) {
        long hash = in.readLong();
        if (Math.floorMod(hash, slices) == slice) {
          hashes.add(hash);
        }
      }
    }
    return hashes.build().toArray();
  }

  private void note(Set<Long> clashes) throws IOException {
    try (var in = new BackupReader(draft)) {
      for (Page page; (page = in.next()) != null; ) {
        List<IndexLayout> uniques = uniques(page.table());
        for (StoredRow row : page.rows()) {
          if (hashes(page, uniques, row).stream().anyMatch(clashes::contains)) {
            example = "row " + row.key() + " of " + RowErrors.place(row.table(), page.partition());
            contested
                .computeIfAbsent(new Place(page.partition(), row.table()), any -> new TreeSet<>())
                .add(row.key());
          }
        }
      }
    }
  }

  private BackupSummary reread() throws IOException {
    Map<Place, Map<Key, Optional<StoredRow>>> fresh = new HashMap<>();
    contested.forEach((place, keys) -> fresh.put(place, read(place, List.copyOf(keys))));
    try (var next = new Scratch(draft)) {
      BackupSummary summary;
      try (var in = new BackupReader(draft);
          var out = new BackupWriter(next.path(), backup.header())) {
        for (Page page; (page = in.next()) != null; ) {
          var rows = fresh.getOrDefault(new Place(page.partition(), page.table().name()), Map.of());
          for (StoredRow row : page.rows()) {
            if (rows.containsKey(row.key())) {
              backup.write(out, page.partition(), rows.get(row.key()).stream().toList());
            } else {
              out.write(page.partition(), page.table(), List.of(row));
            }
          }
        }
        summary = out.finish();
      }
      Files.move(next.path(), draft, StandardCopyOption.ATOMIC_MOVE);
      return summary;
    }
  }

  private Map<Key, Optional<StoredRow>> read(Place place, List<Key> keys) {
    TableLayout table = requireNonNull(backup.stored().get(place.table()));
    List<Optional<StoredRow>> found = backup.job().get(place.partition(), table, keys);
    Map<Key, Optional<StoredRow>> rows = new HashMap<>();
    for (int i = 0; i < keys.size(); i++) {
      rows.put(keys.get(i), found.get(i));
    }
    return rows;
  }
}
