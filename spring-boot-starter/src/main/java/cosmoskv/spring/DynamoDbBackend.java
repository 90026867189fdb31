package cosmoskv.spring;

import cosmoskv.DatabaseOptions;
import cosmoskv.dynamodb.DynamoDb;
import cosmoskv.spi.KeyValueStore;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;

/** DynamoDB, on the application's client or else on one with the SDK's defaults. */
final class DynamoDbBackend {
  private DynamoDbBackend() {}

  static Backends.Opened open(String table, Backends beans, DatabaseOptions options) {
    KeyValueStore store =
        beans.namesOf(DynamoDbClient.class).isEmpty()
            ? DynamoDb.store(table, options)
            : DynamoDb.store(beans.only(DynamoDbClient.class), table, options);
    return new Backends.Opened(store, options);
  }
}
