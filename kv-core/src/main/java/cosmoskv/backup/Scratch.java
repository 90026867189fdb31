package cosmoskv.backup;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A temporary file, {@code FILE.<digits>.partial}, which goes in the end unless it is kept. */
final class Scratch implements Closeable {
  private static final String SUFFIX = ".partial";

  private final Path path;
  private boolean kept;

  Scratch(Path file) throws IOException {
    path = Files.createTempFile(directoryOf(file), file.getFileName() + ".", SUFFIX);
  }

  /** The temporary files that there are for {@code file}, and those for them in turn. */
  static List<Path> of(Path file) throws IOException {
    Pattern name = Pattern.compile(Pattern.quote(file.getFileName() + "") + "(\\.\\d+\\.partial)+");
    try (Stream<Path> all = Files.list(directoryOf(file))) {
      return all.filter(each -> name.matcher(each.getFileName() + "").matches())
          .filter(each -> Files.isRegularFile(each, LinkOption.NOFOLLOW_LINKS))
          .toList();
    }
  }

  private static Path directoryOf(Path file) {
    Path parent = file.toAbsolutePath().getParent();
    return parent == null ? file : parent;
  }

  Path path() {
    return path;
  }

  void keep() {
    kept = true;
  }

  @Override
  public void close() throws IOException {
    if (!kept) {
      Files.deleteIfExists(path);
    }
  }
}
