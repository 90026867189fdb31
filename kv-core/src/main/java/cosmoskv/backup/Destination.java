package cosmoskv.backup;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Finds the file that may be replaced for a name that a user gave. */
final class Destination {
  /** As many as Linux follows. */
  private static final int MAX_LINKS = 40;

  private Destination() {}

  /**
   * The file at the end of any symbolic links, which need not exist yet.
   *
   * @throws IOException if it is a directory, a pipe, a device or one of a process's open files
   */
  static Path of(Path name) throws IOException {
    requireNoSpecialFile(name);
    Path file = name;
    for (int links = 0; Files.isSymbolicLink(file); links++) {
      if (links == MAX_LINKS) {
        throw new IOException("its symbolic links form a loop");
      } else if (file.toAbsolutePath().resolveSibling(".").toRealPath().startsWith("/proc")) {
        // Whoever has such a file open would go on seeing the one that was replaced.
        throw new IOException("it stands for an open stream. Name a regular file");
      }
      file = file.resolveSibling(Files.readSymbolicLink(file));
    }
    return file;
  }

  /** Opening a pipe could wait for ever, and what was read from it cannot be read again. */
  static void requireNoSpecialFile(Path name) throws IOException {
    if (Files.exists(name) && !Files.isRegularFile(name)) {
      throw new IOException(
          "it is %s. Name a regular file"
              .formatted(Files.isDirectory(name) ? "a directory" : "a pipe, a socket or a device"));
    }
  }
}
