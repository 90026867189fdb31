package cosmoskv.cli;

import com.google.common.collect.Sets;
import cosmoskv.Database;
import cosmoskv.insights.Compaction;
import cosmoskv.insights.Totals;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "compact",
    description = {
      "Fold the pending log into the totals.",
      "It works on every partition unless one is named, and prints the log items that are set aside because they cannot be applied."
    },
    footer = {
      "",
      "Examples:",
      "  cosmoskv compact",
      "  cosmoskv compact --partition tenant-42 --retry 01JH3V8Q4M7X2T9B5K6N0RZCDE"
    })
final class CompactCommand extends PartitionCommand {
  @Option(
      names = "--retry",
      paramLabel = "ID",
      description = "First put this item back in the log.")
  Set<String> retry = new LinkedHashSet<>();

  @Option(names = "--discard", paramLabel = "ID", description = "First remove this item for good.")
  Set<String> discard = new LinkedHashSet<>();

  @Override
  void check() {
    if (!Collections.disjoint(retry, discard)) {
      throw Failure.wrongCall("A log item cannot be both retried and discarded");
    }
  }

  @Override
  void run(Database database, Console console) {
    TotalsCommand.definitions(database);
    // A wrong id changes nothing, wherever it stands among the others.
    requireSetAside(database, Sets.union(retry, discard));
    retry.forEach(id -> requireFound(Totals.of(database).retry(id), id));
    discard.forEach(id -> requireFound(Totals.of(database).discard(id), id));
    List<Database> partitions = new ArrayList<>(List.of(database));
    if (partition == null) {
      database.partitions().forEach(name -> partitions.add(database.partition(name)));
    }
    long folded = 0;
    long written = 0;
    List<String> setAside = new ArrayList<>();
    for (Database each : partitions) {
      Compaction done = Totals.of(each).compact();
      folded += done.logItems();
      written += done.totalsWritten();
      String where =
          each.partitionName().isEmpty() ? "" : " in partition '" + each.partitionName() + "'";
      Totals.of(each)
          .setAside()
          .forEach(
              item ->
                  setAside.add(
                      "%s%s, set aside at %s: %s"
                          .formatted(item.id(), where, item.at(), item.reason())));
      long soFar = folded;
      console.progress(() -> Console.count(soFar, "log item") + " so far");
    }
    setAside.forEach(console.out()::line);
    console.finish(
        "Folded %s into %s; %s set aside"
            .formatted(
                Console.count(folded, "log item"),
                Console.count(written, "total"),
                Console.count(setAside.size(), "item")));
  }

  private static void requireSetAside(Database database, Set<String> ids) {
    if (!ids.isEmpty()) {
      List<String> known = Totals.of(database).setAside().stream().map(item -> item.id()).toList();
      ids.forEach(id -> requireFound(known.contains(id), id));
    }
  }

  private static void requireFound(boolean found, String id) {
    if (!found) {
      throw Failure.of("No log item '" + id + "' is set aside in this partition");
    }
  }
}
