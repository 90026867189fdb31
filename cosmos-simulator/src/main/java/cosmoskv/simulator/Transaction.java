package cosmoskv.simulator;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs operations on a container and can take them back. The caller holds its monitor. */
final class Transaction {
  /** What an operation did. There is no item after a delete or a failure. */
  record Result(
      int status, @Nullable Item item, double charge, @Nullable ServiceException failure) {}

  private final Container container;
  private final boolean strongReads;
  private final List<History.Change> changes = new ArrayList<>();

  Transaction(Container container, boolean strongReads) {
    this.container = container;
    this.strongReads = strongReads;
  }

  Result run(Operation operation) {
    try {
      return switch (operation.type()) {
        case "Read" -> read(operation);
        case "Create", "Upsert" -> create(operation);
        case "Replace" -> replace(operation, matching(operation), operation.body());
        case "Patch" -> {
          Item item = matching(operation);
          yield replace(operation, item, Patch.apply(operation.body(), item));
        }
        case "Delete" -> delete(matching(operation));
        default -> throw ServiceException.badRequest("Not an operation: " + operation.type());
      };
    } catch (ServiceException e) {
      return failed(e, CostModel.FAILED_WRITE);
    }
  }

  static Result failed(ServiceException failure, double charge) {
    return new Result(failure.status, null, charge, failure);
  }

  /** The number of writes that stand. */
  int writes() {
    return changes.size();
  }

  void rollBack() {
    while (!changes.isEmpty()) {
      container.revert(changes.remove(changes.size() - 1));
    }
  }

  /** Makes one commit of the writes that stand, if any do. */
  void commit() {
    if (!changes.isEmpty()) {
      container.commit(List.copyOf(changes));
    }
  }

  private Result read(Operation operation) {
    Item item = existing(operation);
    return new Result(200, item, CostModel.read(item.size(), strongReads), null);
  }

  private Result create(Operation operation) {
    ObjectNode body = validBody(operation.body());
    Item previous = container.find(operation.partition(), body.path("id").asText());
    if (previous != null) {
      if (operation.type().equals("Create")) {
        throw new ServiceException(409, 0, "An item with this id exists");
      }
      requireMatch(operation, previous);
    }
    return store(operation, body, previous);
  }

  private Result replace(Operation operation, Item previous, JsonNode given) {
    ObjectNode body = validBody(given);
    if (!body.path("id").asText().equals(previous.id())) {
      throw ServiceException.notImplemented("a replace that changes the id");
    }
    return store(operation, body, previous);
  }

  private Result store(Operation operation, ObjectNode body, @Nullable Item previous) {
    Item item = container.prepare(operation.partition(), body, previous);
    put(item, item);
    IndexPolicy indexing = container.spec().indexing();
    if (previous == null) {
      return new Result(201, item, CostModel.write(item.size(), indexing.entries(body)), null);
    }
    int changed = indexing.changes(previous.body(), body);
    return new Result(200, item, CostModel.rewrite(item.size(), changed), null);
  }

  private Result delete(Item item) {
    put(item, null);
    int entries = container.spec().indexing().entries(item.body());
    return new Result(204, null, CostModel.write(item.size(), entries), null);
  }

  private void put(Item place, @Nullable Item item) {
    Item old = container.put(place.partition(), place.id(), item);
    changes.add(new History.Change(new History.Key(place.partition(), place.id()), old));
  }

  private Item existing(Operation operation) {
    Item item = container.find(operation.partition(), operation.id());
    if (item == null) {
      throw new ServiceException(404, 0, "No item has this id");
    }
    return item;
  }

  private Item matching(Operation operation) {
    Item item = existing(operation);
    requireMatch(operation, item);
    return item;
  }

  private static void requireMatch(Operation operation, Item item) {
    String ifMatch = operation.ifMatch();
    if (ifMatch != null && !ifMatch.equals("*") && !ifMatch.equals(item.etag())) {
      throw new ServiceException(412, 0, "The item's ETag is not the one given");
    }
  }

  private static ObjectNode validBody(JsonNode given) {
    ObjectNode body =
        Json.requireObject(Json.stored(given), "An item").remove(Item.SYSTEM_PROPERTIES);
    String id = body.path("id").textValue();
    if (id == null
        || id.isEmpty()
        || id.getBytes(UTF_8).length > Limits.ID_BYTES
        || id.contains("/")
        || id.contains("\\")) {
      throw ServiceException.badRequest("An id is a string of 1 to 1,023 bytes without / or \\");
    }
    return body;
  }
}
