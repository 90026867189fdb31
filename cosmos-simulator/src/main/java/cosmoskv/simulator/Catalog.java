package cosmoskv.simulator;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;

/** The account's databases and containers. Each is found by its name or by its resource id. */
final class Catalog {
  private record Database(ResourceId rid, ObjectNode json, Map<String, Container> containers) {}

  private final Settings settings;
  private final SimulatorClock clock;
  private final Map<String, Database> databases = new TreeMap<>();
  private final Random expiryOrder = new Random(0);
  private int lastId;

  Catalog(Settings settings, SimulatorClock clock) {
    this.settings = settings;
    this.clock = clock;
  }

  synchronized ObjectNode createDatabase(JsonNode body) {
    String name = newName(body, databases.keySet());
    ResourceId rid = new ResourceId(++lastId, 0);
    ObjectNode json =
        Json.object()
            .put("id", name)
            .put("_rid", rid.text())
            .put("_self", rid.self())
            .put("_etag", ResourceId.etag(lastId))
            .put("_ts", clock.epochSecond());
    databases.put(name, new Database(rid, json, new TreeMap<>()));
    return json;
  }

  synchronized Container createContainer(String database, JsonNode body) {
    Database parent = find(database, 1003);
    String name = newName(body, parent.containers.keySet());
    ResourceId rid = new ResourceId(parent.rid.database(), ++lastId);
    Container container =
        new Container(
            rid, parent.json.path("id").asText(), ContainerSpec.parse(body), settings, clock);
    parent.containers.put(name, container);
    return container;
  }

  synchronized List<ObjectNode> databases() {
    return databases.values().stream().map(Database::json).toList();
  }

  synchronized ObjectNode database(String database) {
    return find(database, 0).json;
  }

  synchronized List<Container> containers(String database) {
    return List.copyOf(find(database, 1003).containers.values());
  }

  /** {@code asOwner} says that the request is for something in it, which changes the substatus. */
  synchronized Container container(String database, String name, boolean asOwner) {
    Map<String, Container> containers = find(database, 1003).containers;
    Container container =
        ResourceId.isDatabaseId(database)
            ? containers.values().stream()
                .filter(c -> c.rid().text().equals(name))
                .findAny()
                .orElse(null)
            : containers.get(name);
    if (container == null) {
      throw new ServiceException(404, asOwner ? 1003 : 0, "There is no container " + name);
    }
    return container;
  }

  synchronized void deleteDatabase(String database) {
    databases.remove(database(database).path("id").asText());
  }

  synchronized void deleteContainer(String database, String name) {
    find(database, 1003).containers.values().remove(container(database, name, false));
  }

  /** Deletes one item whose time is up, and says whether there was one. */
  synchronized boolean expireOne() {
    for (Database database : databases.values()) {
      for (Container container : database.containers.values()) {
        synchronized (container) {
          List<Item> due = container.dueItems();
          if (!due.isEmpty()) {
            Item item = due.get(expiryOrder.nextInt(due.size()));
            container.put(item.partition(), item.id(), null);
            History.Key key = new History.Key(item.partition(), item.id());
            container.commit(List.of(new History.Change(key, item)));
            return true;
          }
        }
      }
    }
    return false;
  }

  synchronized void catchUpReplicas() {
    databases.values().forEach(d -> d.containers.values().forEach(Container::catchUpReplicas));
  }

  private Database find(String name, int subStatus) {
    Database database =
        ResourceId.isDatabaseId(name)
            ? databases.values().stream()
                .filter(d -> d.rid.text().equals(name))
                .findAny()
                .orElse(null)
            : databases.get(name);
    if (database == null) {
      throw new ServiceException(404, subStatus, "There is no database " + name);
    }
    return database;
  }

  private static String newName(JsonNode body, Set<String> taken) {
    String name = body.path("id").textValue();
    if (name == null
        || name.length() > Limits.NAME_LENGTH
        || !name.matches("[^/\\\\?#]*[^/\\\\?# ]")) {
      throw ServiceException.badRequest(
          "A name has 1 to 255 characters, none of / \\ ? #, and no trailing space");
    }
    if (taken.contains(name)) {
      throw new ServiceException(409, 0, name + " exists already");
    }
    return name;
  }
}
