package cosmoskv.cli;

import cosmoskv.DatabaseOptions;
import cosmoskv.admin.Admin;
import cosmoskv.admin.BackupSummary;
import cosmoskv.kv.KvAdapters;
import cosmoskv.memory.Memory;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "restore",
    description = {
      "Fill an empty database, or an empty partition of a live one, from a backup.",
      "An empty database needs no migration first. Running it again finishes an interrupted restore."
    },
    footer = {
      "",
      "Examples:",
      "  cosmoskv restore --db sqlite:copy.db geo.backup",
      "  cosmoskv restore --partition tenant-42 --as tenant-42-old geo.backup"
    })
final class RestoreCommand extends AdminCommand {
  @Parameters(paramLabel = "FILE", arity = "0..1", description = "A backup from any backend.")
  @Nullable Path file;

  @Option(
      names = "--partition",
      paramLabel = "NAME",
      description = "Restore only this partition of the file.")
  @Nullable String partition;

  @Option(names = "--as", paramLabel = "NAME", description = "Give the partition another name.")
  @Nullable String as;

  @Option(names = "--verify", description = "Only check the whole file. It needs no database.")
  boolean verify;

  @Option(
      names = "--abandon",
      description = "Remove what an unfinished restore wrote to the partition, and open it.")
  boolean abandon;

  @Override
  Admin admin(Console console) {
    DatabaseOptions options = console.host().options();
    return verify
        ? Admin.on(KvAdapters.createKvAdapter(Memory.store(), options.environment()), options)
        : super.admin(console);
  }

  @Override
  void run(Admin admin, Console console) {
    if (abandon) {
      if (partition == null || file != null || as != null || verify) {
        throw Failure.wrongCall("--abandon takes --partition, and no FILE, --as or --verify");
      }
      admin.abandonRestore(partition);
      console.finish("Abandoned the restore into partition '" + partition + "'");
    } else if (file == null) {
      throw Failure.wrongCall("Missing required parameter: 'FILE'");
    } else if (verify && (partition != null || as != null)) {
      throw Failure.wrongCall("--verify checks the whole file, so it takes no --partition or --as");
    } else if (verify) {
      console.finish("Verified " + BackupCommand.describe(admin.verifyBackup(file)));
    } else if (partition != null) {
      BackupSummary summary = admin.restorePartition(file, partition, as == null ? partition : as);
      console.finish("Restored " + BackupCommand.describe(summary));
    } else if (as != null) {
      throw Failure.wrongCall("--as needs --partition, to say which one gets the name");
    } else {
      console.finish("Restored " + BackupCommand.describe(admin.restore(file)));
    }
  }
}
