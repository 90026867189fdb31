package cosmoskv.cli;

import cosmoskv.Database;
import cosmoskv.DatabaseException;
import cosmoskv.Key;
import cosmoskv.schema.Table;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** A command on the row with one key. */
abstract class KeyCommand extends PartitionCommand {
  @Option(names = "--table", required = true, paramLabel = "T", description = "The table.")
  String table = "";

  @Parameters(
      paramLabel = "KEY",
      arity = "1..*",
      parameterConsumer = AnyText.class,
      description =
          "One value for each key column. Put -- before one that is the name of an option.")
  List<String> key = new ArrayList<>();

  abstract void run(Database database, Table target, Key values, Console console);

  @Override
  final void run(Database database, Console console) {
    Table target = table(database, table);
    if (key.size() != target.key().size()) {
      throw Failure.wrongCall(
          "Table '%s' takes one value for each of its key columns %s, but got %s"
              .formatted(table, target.key(), key));
    }
    try {
      run(database, target, Key.of(Literals.arguments(target, target.key(), key)), console);
    } catch (DatabaseException e) {
      if (e.reason() != DatabaseException.Reason.NOT_FOUND) {
        throw e;
      }
      String hint = OtherPartitions.withRowsOf(database, target.name());
      String place =
          database.partitionName().isEmpty()
              ? " in the default partition. --partition NAME looks in another, and 'cosmoskv partitions' lists them"
              : " in partition '" + database.partitionName() + "'";
      throw Failure.of(e.getMessage() + (hint.isEmpty() ? place : hint));
    }
  }
}
