package cosmoskv.cli;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import cosmoskv.DatabaseException;
import cosmoskv.admin.Admin;
import cosmoskv.sqlite.Sqlite;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** A link is written through, and what is no regular file is never replaced. */
@DisabledOnOs(value = OS.WINDOWS, disabledReason = "It makes symbolic links and named pipes")
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class WrittenFilesTest {
  @TempDir Path directory;
  private Shell shell;
  private Path real;
  private Path link;

  @BeforeEach
  void load() throws IOException {
    shell = Shell.sqlite(directory);
    shell.migrate(Samples.SCHEMA).succeeds();
    shell.pipe(Samples.users(1, 2), "import --table users -").succeeds();
    real = Files.createDirectory(directory.resolve("nas")).resolve("real");
    Files.createSymbolicLink(directory.resolve("nas/current"), Path.of("real"));
    link = Files.createSymbolicLink(directory.resolve("latest"), Path.of("nas/current"));
  }

  private Path pipe(String name) throws Exception {
    Path pipe = directory.resolve(name);
    assertThat(new ProcessBuilder("mkfifo", pipe.toString()).start().waitFor()).isZero();
    return pipe;
  }

  private static boolean isPipe(Path file) throws IOException {
    return Files.readAttributes(file, BasicFileAttributes.class, NOFOLLOW_LINKS).isOther();
  }

  @Test
  void aBackupGoesThroughLinks_whetherOrNotTheirTargetExists() {
    shell.run("backup", link.toString()).succeeds();
    shell.pipe(Samples.users(3, 3), "import --table users -").succeeds();
    try (Admin admin = Sqlite.admin(shell.file)) {
      admin.backup(link);

      assertThat(admin.verifyBackup(real).rows()).isEqualTo(3);
    }
    assertThat(link).isSymbolicLink();
    assertThat(real.resolveSibling("current")).isSymbolicLink();
  }

  @Test
  void aBackupResumesFromBesideTheTarget_andLeavesWhatIsNoDraft() throws Exception {
    shell.run("backup", link.toString()).succeeds();
    Files.move(real, real.resolveSibling("real.1.partial"));
    Path pipe = pipe("nas/real.2.partial");
    String began = "committed by " + shell.clock.instant();
    shell.clock.advance(Duration.ofHours(1));

    shell.run("backup --resume", link.toString()).succeeds().says(began);

    assertThat(real).isRegularFile();
    assertThat(isPipe(pipe)).isTrue();
  }

  @Test
  void whatIsNoRegularFile_isRefused() throws Exception {
    Path pipe = pipe("nas/real");
    Path loop = Files.createSymbolicLink(directory.resolve("loop"), Path.of("loop"));
    for (Path file : List.of(pipe, link, directory.resolve("nas"), loop)) {
      String fault = file.equals(loop) ? file.toString() : "Name a regular file";
      shell.run("backup", file.toString()).exits(1, file.toString(), "not replaced");
      shell.run("restore", file.toString()).exits(1, file.toString());
      shell
          .raw(
              "migrate",
              "--db",
              "sqlite:" + file,
              "--schema",
              directory.resolve("schema.json").toString())
          .exits(1, fault);
      assertThatThrownBy(() -> new Checkpoint(file, "job").close()).hasMessageContaining(fault);
      try (Admin admin = Sqlite.admin(shell.file)) {
        assertThatThrownBy(() -> admin.backupPartition(file, "a"))
            .isInstanceOf(DatabaseException.class)
            .hasMessageContaining("not replaced");
      }
    }
    assertThat(isPipe(pipe)).isTrue();
    assertThat(List.of(link, loop)).allMatch(Files::isSymbolicLink);
  }

  @Test
  @EnabledOnOs(value = OS.LINUX, disabledReason = "It needs /proc")
  void aFileThatIsNamedByItsOpenStream_isRefused() throws IOException {
    Path file = Files.createFile(real).toRealPath();
    try (FileChannel open = FileChannel.open(file);
        Stream<Path> streams = Files.list(Path.of("/dev/fd"))) {
      Path stream = streams.filter(each -> leadsTo(each, file)).findFirst().orElseThrow();

      shell.run("backup", stream.toString()).exits(1, "an open stream");

      assertThat(open.size()).isZero();
      assertThat(file).isEmptyFile();
    }
  }

  private static boolean leadsTo(Path stream, Path file) {
    try {
      return Files.readSymbolicLink(stream).equals(file);
    } catch (IOException e) {
      // It has been closed meanwhile.
      return false;
    }
  }

  @Test
  void aCheckpointIsKeptAndRemovedAtItsLinksTarget() throws IOException {
    try (var checkpoint = new Checkpoint(link, "job")) {
      checkpoint.advance("page 2", List.of());
    }
    try (var checkpoint = new Checkpoint(link, "job")) {
      assertThat(checkpoint.position()).isEqualTo("page 2");
      checkpoint.complete();
    }

    assertThat(link).isSymbolicLink();
    assertThat(real).doesNotExist();
  }

  @Test
  void aDatabaseIsCreatedAtItsLinksTarget() {
    shell
        .raw(
            "migrate",
            "--db",
            "sqlite:" + link,
            "--schema",
            directory.resolve("schema.json").toString())
        .succeeds();

    assertThat(link).isSymbolicLink();
    assertThat(real).isNotEmptyFile();
  }
}
