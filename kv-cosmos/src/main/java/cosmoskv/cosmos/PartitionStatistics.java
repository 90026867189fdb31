package cosmoskv.cosmos;

import com.fasterxml.jackson.databind.JsonNode;
import cosmoskv.spi.Call;
import java.util.OptionalLong;
import java.util.concurrent.ExecutionException;

/** The sizes that the service keeps of its largest logical partitions. */
final class PartitionStatistics {

  private PartitionStatistics() {}

  /** Empty if the partition is not among them, or the account can be reached only by the SDK. */
  static OptionalLong size(
      Call call, CosmosConfig config, Requests requests, String partitionValue) {
    // Through the SDK first, which reports a missing container or a refused credential.
    requests.run(call, sdk -> sdk.container().read(), Requests.Expected.NONE);
    call.charge(1, 0, 0, 0);
    try {
      JsonNode container = requests.await(call, Rest.statistics(config));
      call.charge(1, 0, 0, 0);
      return find(container, partitionValue);
    } catch (ExecutionException e) {
      return OptionalLong.empty();
    }
  }

  private static OptionalLong find(JsonNode container, String partitionValue) {
    for (JsonNode physical : container.path("statistics")) {
      for (JsonNode logical : physical.path("partitionKeys")) {
        if (partitionValue.equals(logical.path("partitionKey").path(0).textValue())) {
          return OptionalLong.of(logical.path("sizeInKB").asLong() * 1024);
        }
      }
    }
    return OptionalLong.empty();
  }
}
