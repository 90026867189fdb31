package cosmoskv.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.azure.cosmos.models.ExcludedPath;
import com.azure.cosmos.models.IncludedPath;
import com.azure.cosmos.models.IndexingPolicy;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A hundred items, where {@code n}, {@code group} and {@code rare} are indexed. */
class QueryCostTest extends SdkFixture {
  @BeforeEach
  void load() {
    IndexingPolicy policy =
        new IndexingPolicy()
            .setIncludedPaths(
                List.of(
                    new IncludedPath("/n/?"),
                    new IncludedPath("/group/?"),
                    new IncludedPath("/rare/?")))
            .setExcludedPaths(List.of(new ExcludedPath("/*")));
    container = create(properties -> properties.setIndexingPolicy(policy));
    ArrayNode items = Json.array();
    for (int n = 0; n < 100; n++) {
      ObjectNode item = item("i" + n).put("n", n).put("group", n % 4).put("plain", n % 4);
      items.add(n % 10 == 0 ? item.put("rare", true) : item);
    }
    SIMULATOR.loadItems("db", container.getId(), items.toString());
  }

  private Stats cost(String sql) {
    Stats before = SIMULATOR.stats();
    query(sql, JsonNode.class);
    return SIMULATOR.stats().minus(before);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          SELECT * FROM c WHERE c.group = 1                               | 25 | 25
          SELECT c.id FROM c WHERE c.plain = 1                            | 25 | 100
          SELECT * FROM c WHERE c.n < 40 AND c.plain = 1 ORDER BY c.n     | 10 | 40
          SELECT * FROM c WHERE c.n < 40 AND c.group > 2 ORDER BY c.n     | 10 | 10
          SELECT * FROM c WHERE c.n < 40 AND IS_DEFINED(c.rare)           | 4  | 4
          SELECT * FROM c WHERE c.n < 4 OR c.plain = 1                    | 28 | 100
          SELECT * FROM c WHERE c.n + 1 = 5                               | 1  | 100
          SELECT * FROM c WHERE c.id IN ('i1', 'i2', 'none')              | 2  | 2
          SELECT TOP 2 * FROM c WHERE c.plain = 3 ORDER BY c.n            | 2  | 8
          SELECT DISTINCT c.plain FROM c                                  | 4  | 100
          SELECT DISTINCT VALUE c.plain FROM c                            | 4  | 100
          SELECT DISTINCT c["group"] FROM c                               | 4  | 4
          SELECT VALUE COUNT(1) FROM c WHERE c.n < 40 AND c.n > 3         | 1  | 0
          SELECT VALUE COUNT(1) FROM c WHERE c.n < 40 AND c.plain = 1     | 1  | 40
          """)
  void pagesPayOnceForEachItemThatTheyLoad(String written, int results, int loaded) {
    // GROUP is a keyword.
    String sql = written.replace("c.group", "c[\"group\"]");
    for (int pageItems : List.of(100, 3)) {
      SIMULATOR.settings().maxPageItems(pageItems);

      Stats used = cost(sql);

      assertThat(used.itemsRead()).isEqualTo(results);
      assertThat(used.requestUnits())
          .isCloseTo(2 * (2.82 * used.queries() + 0.14 * loaded), within(0.001));
    }
  }

  @Test
  void aLargeItemPaysForItsKilobytesWhateverIsSelected() {
    ObjectNode large = item("large").put("text", "");
    container.createItem(large.put("text", "x".repeat(101 * 1024 - Json.bytes(large).length)));

    // Twice 2.82, 0.14, and 100 times 0.017.
    assertThat(cost("SELECT c.id FROM c WHERE c.id = 'large'").requestUnits()).isEqualTo(9.32);
    assertThat(cost("SELECT * FROM c WHERE c.id = 'large'").requestUnits()).isEqualTo(9.32);
  }
}
