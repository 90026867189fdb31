package cosmoskv.cli;

import com.google.common.collect.ImmutableMap;
import cosmoskv.Database;
import cosmoskv.outbox.Outbox;
import cosmoskv.outbox.SetAside;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "outbox",
    description = {
      "List, retry or discard the messages that are set aside.",
      "It works on every partition unless one is named. status shows what is pending."
    },
    footer = {
      "",
      "Examples:",
      "  cosmoskv outbox --format table",
      "  cosmoskv outbox --consumer mail --retry 01JH3V8Q4M7X2T9B5K6N0RZCDE",
      "  cosmoskv outbox --topic placed --consumer mail --retry-all"
    })
final class OutboxCommand extends PartitionCommand {
  @Option(names = "--topic", paramLabel = "NAME", description = "Only this topic's messages.")
  @Nullable String topic;

  @Option(names = "--consumer", paramLabel = "NAME", description = "Only this consumer's messages.")
  @Nullable String consumer;

  @Option(
      names = "--retry",
      paramLabel = "ID",
      description = "Give this message all its tries again.")
  List<String> retry = new ArrayList<>();

  @Option(names = "--retry-all", description = "Do that for each of the chosen messages.")
  boolean retryAll;

  @Option(names = "--discard", paramLabel = "ID", description = "Remove this message for good.")
  List<String> discard = new ArrayList<>();

  @Mixin Format format = new Format();

  @Override
  void check() {
    if (!Collections.disjoint(retry, discard)) {
      throw Failure.wrongCall("A message cannot be both retried and discarded");
    } else if (retryAll && !retry.isEmpty()) {
      throw Failure.wrongCall("--retry-all puts back every chosen message, so it takes no --retry");
    }
  }

  @Override
  void run(Database database, Console console) {
    format.applyTo(console);
    Outbox outbox = Outbox.of(database);
    requireKnown(database, outbox);

    Supplier<Stream<SetAside>> chosen =
        () ->
            outbox
                .setAside()
                .filter(
                    each ->
                        is(topic, each.topic())
                            && is(consumer, each.consumer())
                            && is(partition, each.partition()));
    List<SetAside> named =
        retry.isEmpty() && discard.isEmpty()
            ? List.of()
            : chosen
                .get()
                .filter(each -> retry.contains(each.id()) || discard.contains(each.id()))
                .toList();
    Stream.concat(retry.stream(), discard.stream()).forEach(id -> requireOne(id, named));

    long discarded =
        named.stream().filter(each -> discard.contains(each.id()) && outbox.discard(each)).count();
    long retried =
        (retryAll ? chosen.get() : named.stream().filter(each -> retry.contains(each.id())))
            .filter(outbox::retry)
            .count();
    long left = 0;
    for (Iterator<SetAside> each = chosen.get().iterator(); each.hasNext(); left++) {
      console.out().object(describe(each.next()));
    }
    String done =
        retried + discarded == 0
            ? ""
            : "Retried %s and discarded %s; ".formatted(retried, discarded);
    console.finish(done + Console.count(left, "message") + " set aside");
  }

  private static boolean is(@Nullable String wanted, String actual) {
    return wanted == null || wanted.equals(actual);
  }

  private void requireKnown(Database database, Outbox outbox) {
    List<String> topics = outbox.topics();
    if (topics.isEmpty()) {
      throw Failure.of(
          "The database has no topics: no migration has stored the schema '"
              + Outbox.SCHEMA_ID
              + "'");
    } else if (topic != null && !topics.contains(topic)) {
      throw Failure.of("There is no topic '" + topic + "'; the topics are " + topics);
    }
    List<String> consumers =
        database.schemas().stream()
            .flatMap(schema -> schema.definitions().stream())
            .filter(each -> is(topic, each.name()))
            .flatMap(each -> each.layer().stream().flatMap(layer -> layer.consumers(each).stream()))
            .distinct()
            .toList();
    if (consumer != null && !consumers.contains(consumer)) {
      throw Failure.of("There is no consumer '" + consumer + "'; the consumers are " + consumers);
    }
  }

  private static void requireOne(String id, List<SetAside> named) {
    List<String> places =
        named.stream()
            .filter(each -> each.id().equals(id))
            .map(
                each ->
                    each.consumer() + (each.partition().isEmpty() ? "" : " in " + each.partition()))
            .toList();
    if (places.isEmpty()) {
      throw Failure.of("No message '" + id + "' is set aside; nothing was changed");
    } else if (places.size() > 1) {
      throw Failure.wrongCall(
          "Message '"
              + id
              + "' is set aside for "
              + places
              + "; choose one with --consumer or --partition");
    }
  }

  private static Map<String, Object> describe(SetAside message) {
    return ImmutableMap.of(
        "id",
        message.id(),
        "topic",
        message.topic(),
        "consumer",
        message.consumer(),
        "partition",
        message.partition(),
        "key",
        message.key(),
        "publishedAt",
        message.publishedAt().toString(),
        "tries",
        message.tries(),
        "error",
        message.error());
  }
}
