package cosmoskv.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dynatrace.hash4j.distinctcount.UltraLogLog;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.github.luben.zstd.Zstd;
import com.google.common.hash.Hashing;
import cosmoskv.benchmarks.Items.Place;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.zip.DeflaterInputStream;
import java.util.zip.InflaterInputStream;

/** The event workload on the reference protocol, which compacts once a window. */
final class ReferenceInsights implements Insights {
  private static final int LOG_PAGE = 200;
  private static final Place LOCK = Place.ofRow("lock", "lock");

  /** Cosmos KV's sketch holds this many hashes, and then a compressed UltraLogLog. */
  private static final int EXACT = 512;

  private static final int PRECISION = 13;

  private final Reference reference;

  /** The members of each distinct count, from which its stored sketch is made. */
  private final Map<Place, Set<Long>> members = new HashMap<>();

  private boolean logged;
  private Duration sinceCompaction = Duration.ZERO;

  ReferenceInsights(Reference reference) {
    this.reference = reference;
  }

  private static Place placeOf(Metric metric, long time, String value) {
    long day = time - time % Duration.ofDays(1).toMillis();
    return Place.ofRow(metric.total().name(), Items.encode(day) + value);
  }

  @Override
  public void record(Duration after, Event event) {
    ObjectNode install = reference.require(Place.ofRow(Install.TABLE, event.install()));
    ArrayNode changes = Jsons.MAPPER.createArrayNode();
    for (Metric metric : Metric.ALL) {
      Place total = placeOf(metric, event.at(), metric.dimension().apply(event));
      changes
          .addArray()
          .add(total.pk())
          .add(total.sk())
          .add(metric.isDistinct() ? event.install() : null);
    }
    var write = reference.write();
    write.insert(event);
    write.update(
        install,
        new Install(
            event.install(), event.version(), event.at(), install.at("/row/device").textValue()));
    write.create(
        Place.ofRow("log", Items.encode(event.at())),
        changes.objectNode().put("data", deflate(changes.toString())));
    write.send();
    logged = true;
    sinceCompaction = sinceCompaction.plus(after);
    if (sinceCompaction.compareTo(WINDOW) >= 0) {
      compact();
    }
  }

  @Override
  public void compact() {
    if (!logged) {
      return;
    }
    logged = false;
    sinceCompaction = Duration.ZERO;
    List<ObjectNode> log = reference.all("log#", "", LOG_PAGE);

    Map<Place, Long> sums = new LinkedHashMap<>(Map.of(LOCK, 1L));
    for (ObjectNode item : log) {
      for (JsonNode change : Jsons.parse(inflate(item.at("/row/data").textValue()))) {
        var total = new Place(change.get(0).textValue(), change.get(1).textValue());
        sums.merge(total, 1L, Long::sum);
        if (change.get(2).isTextual()) {
          long hash = Hashing.murmur3_128().hashString(change.get(2).textValue(), UTF_8).asLong();
          members.computeIfAbsent(total, first -> new HashSet<>()).add(hash);
        }
      }
    }
    writeTotals(sums);

    var write = reference.write();
    for (ObjectNode item : log) {
      write.room(1, 0);
      write.remove(new Place("log#", item.get("sk").textValue()));
    }
    write.send();
  }

  /** The lock item is read and written along with the totals. */
  private void writeTotals(Map<Place, Long> sums) {
    Map<Place, ObjectNode> stored = new HashMap<>();
    reference
        .get(List.copyOf(sums.keySet()))
        .forEach(item -> stored.put(Reference.placeOf(item), item));
    var write = reference.write();
    sums.forEach(
        (total, amount) -> {
          ObjectNode item = stored.get(total);
          ObjectNode row = Jsons.MAPPER.createObjectNode();
          if (members.containsKey(total)) {
            row.put("sketch", sketch(members.get(total)));
          } else {
            row.put("value", amount + (item == null ? 0 : item.at("/row/value").longValue()));
          }
          if (item == null) {
            write.create(total, row);
          } else {
            write.patch(item, row);
          }
        });
    write.send();
  }

  @Override
  public long events() {
    return reference
        .require(placeOf(Metric.ALL.get(0), Data.EPOCH, "all"))
        .at("/row/value")
        .longValue();
  }

  private static String sketch(Set<Long> hashes) {
    if (hashes.size() <= EXACT) {
      ByteBuffer bytes = ByteBuffer.allocate(Long.BYTES * hashes.size());
      hashes.forEach(bytes::putLong);
      return Base64.getEncoder().encodeToString(bytes.array());
    }
    UltraLogLog registers = UltraLogLog.create(PRECISION);
    hashes.forEach(registers::add);
    return Base64.getEncoder().encodeToString(Zstd.compress(registers.getState()));
  }

  private static String deflate(String text) {
    try (var in = new DeflaterInputStream(new ByteArrayInputStream(text.getBytes(UTF_8)))) {
      return Base64.getEncoder().encodeToString(in.readAllBytes());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String inflate(String data) {
    try (var in =
        new InflaterInputStream(new ByteArrayInputStream(Base64.getDecoder().decode(data)))) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
