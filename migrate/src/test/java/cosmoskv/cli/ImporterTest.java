package cosmoskv.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import cosmoskv.Database;
import cosmoskv.DatabaseOptions;
import cosmoskv.Query;
import cosmoskv.admin.Admin;
import cosmoskv.cli.RowSource.BadRow;
import cosmoskv.kv.KvAdapters;
import cosmoskv.memory.Memory;
import cosmoskv.schema.Schema;
import cosmoskv.schema.Table;
import cosmoskv.spi.DatabaseAdapter;
import cosmoskv.testkit.Fault;
import cosmoskv.testkit.FaultyStore;
import cosmoskv.testkit.ManualEnvironment;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Under any faults, an import ends as writing its rows one by one would. */
class ImporterTest {
  @Property(tries = 100, seed = "20270103")
  void anImportEqualsItsRowsInTurn(@ForAll long seed, @ForAll boolean replace) throws IOException {
    var random = new Random(seed);
    var clock = new ManualEnvironment(seed);
    FaultyStore store = FaultyStore.wrap(Memory.store(), clock);
    DatabaseAdapter adapter = KvAdapters.createKvAdapter(store, clock);
    DatabaseOptions options = DatabaseOptions.defaults().withEnvironment(clock);
    Admin.on(adapter, options).migrate(Schema.parse(Shell.json(Samples.SCHEMA)));
    Database database = Database.open(adapter, options);
    Table table = database.table("users");

    Map<Long, String> expected = new TreeMap<>();
    for (int run = 0; run < 2; run++) {
      var input = new StringBuilder();
      int stopsAt = 0;
      int changeOneIn = replace ? 3 : 200;
      for (int line = 1; line <= 250; line++) {
        int id = random.nextInt(200);
        String email = "u" + id + (random.nextInt(changeOneIn) == 0 ? "x" : "");
        input.append(Samples.user(id, email));
        if (stopsAt == 0 && !replace && !expected.getOrDefault((long) id, email).equals(email)) {
          stopsAt = line;
        } else if (stopsAt == 0) {
          expected.put((long) id, email);
        }
      }
      for (Fault fault : Fault.values()) {
        store.atRate(fault, 0.04);
      }
      store.deliverLateAtRate(0.3);

      String stop = "";
      try {
        var in = new ByteArrayInputStream(input.toString().getBytes(UTF_8));
        var objects = new JsonObjects(new Fields(table, List.of(), List.of()), new ValueOptions());
        new Importer(database, table, replace)
            .load(new JsonRows(objects, new TextInput(in, null)), () -> {});
      } catch (BadRow e) {
        stop = e.getMessage().substring(0, e.getMessage().indexOf(':'));
      }
      store.heal();
      while (store.lateWrites() > 0) {
        store.deliverLate();
      }

      assertThat(stop).isEqualTo(stopsAt == 0 ? "" : "line " + stopsAt);
      Map<Long, String> stored =
          database.stream(Query.of("users"))
              .collect(Collectors.toMap(row -> row.getLong("id"), row -> row.getString("email")));
      assertThat(stored).isEqualTo(expected);
    }
  }
}
