package cosmoskv.suites.dynamodb;

import com.google.common.collect.Lists;
import cosmoskv.DatabaseOptions;
import cosmoskv.dynamodb.DynamoDb;
import cosmoskv.limits.DynamoDbLimits;
import cosmoskv.memory.Memory;
import cosmoskv.spi.Environment;
import cosmoskv.suites.backend.DynamoServer;
import cosmoskv.testkit.Conformance;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicContainer;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;
import software.amazon.awssdk.services.dynamodb.model.ResourceNotFoundException;
import software.amazon.awssdk.services.dynamodb.model.WriteRequest;

/** The conformance suite through the SDK, and on memory with DynamoDB's limits. */
@Tag("long")
class DynamoConformanceTest {
  private final List<String> tables = new ArrayList<>();
  private Environment clock;

  @TestFactory
  Stream<DynamicNode> moto() {
    DynamoDbClient client = DynamoServer.client();
    return Conformance.ofStore(
            environment -> {
              clock = environment;
              String table = DynamoServer.newTable();
              tables.add(table);
              return DynamoDb.store(
                  client, table, DatabaseOptions.defaults().withEnvironment(clock));
            })
        .withBackendClock(time -> deleteItems(this::isDue))
        .tests()
        .map(this::tidy);
  }

  @TestFactory
  Stream<DynamicNode> memoryWithItsLimits() {
    return Conformance.ofStore(environment -> Memory.store(DynamoDbLimits.LIMITS)).tests();
  }

  /** Moto has no TTL, so the test does what the service documents. */
  private boolean isDue(Map<String, AttributeValue> item) {
    return item.containsKey("ttl") && Long.parseLong(item.get("ttl").n()) < clock.millis() / 1000;
  }

  /** Moto copies the table for each transaction, so no case leaves its items behind. */
  private DynamicNode tidy(DynamicNode node) {
    if (node instanceof DynamicContainer container) {
      return DynamicContainer.dynamicContainer(
          node.getDisplayName(), container.getChildren().map(this::tidy));
    }
    return DynamicTest.dynamicTest(
        node.getDisplayName(),
        () -> {
          try {
            ((DynamicTest) node).getExecutable().execute();
          } finally {
            deleteItems(item -> !item.get("pk").s().equals("\t_settings#"));
          }
        });
  }

  private void deleteItems(Predicate<Map<String, AttributeValue>> doomed) {
    DynamoDbClient client = DynamoServer.client();
    for (String table : tables) {
      List<WriteRequest> deletes;
      try {
        deletes =
            client.scanPaginator(scan -> scan.tableName(table)).items().stream()
                .filter(doomed)
                .map(item -> Map.of("pk", item.get("pk"), "sk", item.get("sk")))
                .map(key -> WriteRequest.builder().deleteRequest(delete -> delete.key(key)).build())
                .toList();
      } catch (ResourceNotFoundException neverPrepared) {
        continue;
      }
      for (List<WriteRequest> some : Lists.partition(deletes, 25)) {
        client.batchWriteItem(batch -> batch.requestItems(Map.of(table, some)));
      }
    }
  }
}
