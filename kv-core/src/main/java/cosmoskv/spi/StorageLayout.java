package cosmoskv.spi;

import com.fasterxml.jackson.databind.JsonNode;

/** The setting by which a backend tells this library's data from any other's. */
public final class StorageLayout {
  /** The name of the settings row. */
  public static final String SETTING = "schema.engine";

  /** The {@code layout} field of its value. */
  public static final String NAME = "cosmos-kv";

  /** The {@code format} field that this release writes, unless a schema needs a later one. */
  public static final int FORMAT = 2;

  /** The last format that this release reads and writes. */
  public static final int LATEST_FORMAT = 3;

  private StorageLayout() {}

  /** Whether the setting's value names a layout that this release reads. */
  public static boolean isNamedBy(JsonNode value) {
    int format = value.path("format").asInt();
    return value.path("layout").asText().equals(NAME) && format >= 1 && format <= LATEST_FORMAT;
  }
}
