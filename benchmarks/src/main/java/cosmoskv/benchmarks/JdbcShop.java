package cosmoskv.benchmarks;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.Iterables;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import cosmoskv.benchmarks.Values.Order;
import cosmoskv.benchmarks.Values.Stock;
import cosmoskv.benchmarks.Values.User;
import cosmoskv.schema.ColumnType;
import cosmoskv.schema.Index;
import cosmoskv.schema.Table;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * The shop in ordinary SQLite tables with SQLite's own indexes, on prepared statements. Writers
 * take turns on one connection, which is faster than meeting in SQLite's busy handler.
 */
final class JdbcShop implements Shop {
  static final String SYSTEM = "jdbc";

  private final Path file;
  private final Session writer;
  private final Queue<Session> readers = new ConcurrentLinkedQueue<>();

  JdbcShop(Path file) {
    this.file = file;
    writer = new Session(file);
    for (Table table : Schemas.shop().tables()) {
      String columns =
          table.columns().stream()
              .map(
                  c ->
                      c.name()
                          + (c.type() == ColumnType.STRING ? " TEXT" : " INTEGER")
                          + " NOT NULL")
              .collect(Collectors.joining(", "));
      writer.update("CREATE TABLE %s (%s, PRIMARY KEY (id))".formatted(table.name(), columns));
      for (Index index : table.indexes()) {
        List<String> order = index.unique() ? List.of() : table.orderOf(index);
        writer.update(
            "CREATE %s INDEX %s ON %s (%s)"
                .formatted(
                    index.unique() ? "UNIQUE" : "",
                    index.name(),
                    table.name(),
                    String.join(", ", Iterables.concat(index.eq(), order))));
      }
    }
  }

  /** A file's address, with Cosmos KV's durability (each commit is synced) and its page cache. */
  static String url(Path file) {
    return "jdbc:sqlite:"
        + file
        + "?journal_mode=WAL&synchronous=FULL&fullfsync=true&cache_size=-8192&busy_timeout=10000&jdbc.get_generated_keys=false";
  }

  @Override
  public String system() {
    return SYSTEM;
  }

  private <T> List<T> read(Function<Values.Reader, T> row, String sql, Object... arguments) {
    Session idle = readers.poll();
    Session session = idle == null ? new Session(file) : idle;
    List<T> rows = session.query(row, sql, arguments);
    readers.add(session);
    return rows;
  }

  private synchronized void transaction(Runnable body) {
    writer.update("BEGIN IMMEDIATE");
    body.run();
    writer.update("COMMIT");
  }

  @Override
  public Order get(String id) {
    return read(Order::read, "SELECT * FROM orders WHERE id = ?", id).get(0);
  }

  @Override
  public User lookup(String email) {
    return read(User::read, "SELECT * FROM users WHERE email = ?", email).get(0);
  }

  @Override
  public void signUp(User user) {
    transaction(() -> insert(user));
  }

  private void insert(Values row) {
    Object[] pairs = row.pairs();
    var values = new Object[pairs.length / 2];
    Arrays.setAll(values, i -> pairs[2 * i + 1]);
    writer.update(
        "INSERT INTO " + row.table() + " VALUES (?" + ", ?".repeat(values.length - 1) + ")",
        values);
  }

  private Order lockedOrder(String id) {
    return writer.query(Order::read, "SELECT * FROM orders WHERE id = ?", id).get(0);
  }

  @Override
  public void update(String id, long updatedAt) {
    transaction(
        () ->
            writer.update(
                "UPDATE orders SET updatedAt = ? WHERE id = ?", updatedAt, lockedOrder(id).id()));
  }

  @Override
  public void delete(String id) {
    transaction(() -> writer.update("DELETE FROM orders WHERE id = ?", lockedOrder(id).id()));
  }

  @Override
  public void checkout(Order order, List<String> articles) {
    transaction(
        () -> {
          checkState(
              !writer
                  .query(User::read, "SELECT * FROM users WHERE id = ?", order.customer())
                  .isEmpty());
          for (Stock stock :
              writer.query(
                  Stock::read, "SELECT * FROM stock WHERE id IN (?, ?, ?)", articles.toArray())) {
            writer.update(
                "UPDATE stock SET quantity = ? WHERE id = ?", stock.quantity() - 1, stock.id());
          }
          insert(order);
        });
  }

  @Override
  public List<Order> page(String region, long from) {
    return read(
        Order::read,
        "SELECT * FROM orders WHERE region = ? AND placedAt >= ? ORDER BY placedAt, id LIMIT ?",
        region,
        from,
        PAGE);
  }

  @Override
  public void load(Iterable<Values> rows) {
    transaction(() -> rows.forEach(this::insert));
  }

  @Override
  public void close() {
    readers.forEach(Session::close);
    writer.close();
  }

  /** A connection and its prepared statements, for one thread at a time. */
  private static final class Session {
    private final Connection connection;
    private final Map<String, PreparedStatement> statements = new HashMap<>();

    Session(Path file) {
      connection = sql(() -> DriverManager.getConnection(url(file)));
    }

    private PreparedStatement bind(String sql, Object[] arguments) throws SQLException {
      PreparedStatement statement =
          statements.computeIfAbsent(sql, text -> sql(() -> connection.prepareStatement(text)));
      for (int i = 0; i < arguments.length; i++) {
        statement.setObject(i + 1, arguments[i]);
      }
      return statement;
    }

    void update(String sql, Object... arguments) {
      sql(() -> bind(sql, arguments).executeUpdate());
    }

    <T> List<T> query(Function<Values.Reader, T> row, String sql, Object... arguments) {
      return sql(
          () -> {
            try (ResultSet results = bind(sql, arguments).executeQuery()) {
              List<T> rows = new ArrayList<>();
              while (results.next()) {
                rows.add(row.apply(new Reader(results)));
              }
              return rows;
            }
          });
    }

    void close() {
      try {
        connection.close();
      } catch (SQLException e) {
        throw new IllegalStateException(e);
      }
    }
  }

  /** Reads by position, which is faster than by name: every record reads in the table's order. */
  private static final class Reader implements Values.Reader {
    private final ResultSet results;
    private int position;

    Reader(ResultSet results) {
      this.results = results;
    }

    @Override
    public String text(String column) {
      return sql(() -> results.getString(++position));
    }

    @Override
    public long number(String column) {
      return sql(() -> results.getLong(++position));
    }
  }

  private interface Sql<T> {
    T run() throws SQLException;
  }

  @CanIgnoreReturnValue
  private static <T> T sql(Sql<T> work) {
    try {
      return work.run();
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }
}
