package cosmoskv.cli;

import cosmoskv.admin.Admin;
import cosmoskv.admin.Progress;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** A command that works on the whole database, and may take long. */
abstract class AdminCommand extends Subcommand {
  @Mixin Connection connection = new Connection();

  @Option(
      names = "--budget",
      paramLabel = "RU",
      order = 90,
      description = "Spend at most this many request units a second.")
  @Nullable Double budget;

  abstract void run(Admin admin, Console console);

  Admin admin(Console console) {
    return connection.admin(console);
  }

  @Override
  final void run(Console console) {
    Budget.check(budget);
    try (Admin admin = admin(console)) {
      Admin watched = admin.withProgress(progress -> show(progress, console));
      run(budget == null ? watched : watched.withBudget(budget), console);
    }
  }

  private static void show(Progress progress, Console console) {
    if (progress.stage() == Progress.Stage.WAITING) {
      console.note("Waiting for running applications to see the change");
      return;
    }
    console.progress(
        () ->
            "%s so far: %s%s"
                .formatted(
                    Console.count(progress.rows(), "row"),
                    progress.stage().name().toLowerCase(Locale.ROOT).replace('_', ' '),
                    progress.table().isEmpty() ? "" : " table '" + progress.table() + "'"));
  }
}
