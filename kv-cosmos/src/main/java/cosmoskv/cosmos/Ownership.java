package cosmoskv.cosmos;

import com.azure.cosmos.models.SqlQuerySpec;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.spi.Call;
import cosmoskv.spi.ItemKey;
import cosmoskv.spi.StorageLayout;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Decides, by reading alone, whether a container is this library's to change.
 *
 * <p>A migration writes nothing but settings before the engine's row. So the contents are sampled
 * first and that row is read last: if the sample held rows that a concurrent migration has made
 * possible, the row is there by then.
 */
final class Ownership {
  /** The engine's settings row, as the key-value adapter stores it. */
  static final ItemKey ENGINE = new ItemKey("_settings#", Failures.ENGINE_SETTING + "#");

  private static final int SAMPLE = 10;

  private final CosmosConfig config;
  private final Reads reads;

  /** The container that this store found empty. It may have been filled without a migration. */
  private volatile @Nullable String claimed;

  Ownership(CosmosConfig config, Reads reads) {
    this.config = config;
    this.reads = reads;
  }

  /** Throws {@link Reason#MIGRATION_REFUSED} unless the container is empty or ours. */
  void require(Call call, String resourceId) {
    boolean unused = resourceId.equals(claimed) || holdsOnlySettings(call);
    Optional<ObjectNode> engine = reads.setting(call, ENGINE);
    if (engine.isPresent()) {
      if (!StorageLayout.isNamedBy(valueOf(engine.get()))) {
        throw refusal(
                "its setting '%s' names another storage layout than %s %d"
                    .formatted(
                        Failures.ENGINE_SETTING, StorageLayout.NAME, StorageLayout.LATEST_FORMAT))
            .inSetting(Failures.ENGINE_SETTING);
      }
    } else if (unused) {
      claimed = resourceId;
    } else {
      throw refusal(
              "it holds data without this library's setting '%s', as one that Hot Updater wrote does"
                  .formatted(Failures.ENGINE_SETTING))
          .inSetting(Failures.ENGINE_SETTING);
    }
  }

  /** The query has no filter, which a container without indexes would refuse. */
  private boolean holdsOnlySettings(Call call) {
    String sql = "SELECT TOP " + SAMPLE + " c.id, c.sk FROM c";
    List<ObjectNode> sample = reads.query(call, null, new SqlQuerySpec(sql), SAMPLE);
    return sample.size() < SAMPLE && sample.stream().allMatch(Ownership::isSetting);
  }

  private static boolean isSetting(JsonNode item) {
    var key = new ItemKey(ENGINE.pk(), item.path("sk").asText());
    return item.path("id").asText().equals(Documents.id(key));
  }

  /** A setting's value; missing if it is no JSON. */
  static JsonNode valueOf(JsonNode setting) {
    try {
      return new ObjectMapper().readTree(setting.at("/row/value").asText());
    } catch (JsonProcessingException e) {
      return MissingNode.getInstance();
    }
  }

  DatabaseException refusal(String fault) {
    return new DatabaseException(
        Reason.MIGRATION_REFUSED,
        "The migration left %s untouched, because %s. Give it another container id"
            .formatted(config.location(), fault));
  }
}
