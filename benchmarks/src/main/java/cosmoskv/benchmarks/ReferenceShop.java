package cosmoskv.benchmarks;

import static com.google.common.base.Preconditions.checkState;

import com.azure.cosmos.CosmosContainer;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Lists;
import cosmoskv.benchmarks.Items.Place;
import cosmoskv.benchmarks.Items.Reader;
import cosmoskv.benchmarks.Values.Order;
import cosmoskv.benchmarks.Values.Stock;
import cosmoskv.benchmarks.Values.User;
import cosmoskv.schema.Schema;
import java.util.List;

/** The shop on the reference protocol. */
final class ReferenceShop implements FullShop {
  static final String SYSTEM = "reference";

  /** The most rows that the adapter gives in one page. */
  private static final int LARGEST_PAGE = 500;

  private final Reference reference;

  ReferenceShop(CosmosContainer container, Schema schema) {
    reference = new Reference(container, schema);
  }

  @Override
  public String system() {
    return SYSTEM;
  }

  @Override
  public Order get(String id) {
    return Order.read(Reader.of(reference.require(Place.ofRow(Order.TABLE, id))));
  }

  @Override
  public User lookup(String email) {
    return User.read(
        Reader.of(reference.require(Place.ofEntry(User.TABLE, "byEmail", email + '#'))));
  }

  @Override
  public void signUp(User user) {
    load(List.of(user));
  }

  @Override
  public void update(String id, long updatedAt) {
    ObjectNode item = reference.require(Place.ofRow(Order.TABLE, id));
    var write = reference.write();
    write.update(item, Order.read(Reader.of(item)).updated(updatedAt));
    write.send();
  }

  @Override
  public void delete(String id) {
    var write = reference.write();
    write.delete(Order.TABLE, reference.require(Place.ofRow(Order.TABLE, id)));
    write.send();
  }

  @Override
  public void checkout(Order order, List<String> articles) {
    ObjectNode customer = reference.require(Place.ofRow(User.TABLE, order.customer()));
    List<ObjectNode> stock =
        reference.get(Lists.transform(articles, id -> Place.ofRow(Stock.TABLE, id)));
    checkState(stock.size() == articles.size());
    var write = reference.write();
    write.check(customer);
    stock.forEach(item -> write.update(item, Stock.read(Reader.of(item)).lessOne()));
    write.insert(order);
    write.send();
  }

  @Override
  public List<Order> page(String region, long from) {
    Place start = Place.ofEntry(Order.TABLE, "byRegion", region + '#' + Items.encode(from));
    return reference.range(start.pk(), start.sk(), region + "#~~", PAGE).stream()
        .map(item -> Order.read(Reader.of(item)))
        .toList();
  }

  @Override
  public long increment(String id) {
    var write = reference.write();
    long visits = write.increment(Place.ofRow(Member.TABLE, id), "visits");
    write.send();
    return visits;
  }

  @Override
  public void largeUpdate(String id, long checkedAt) {
    ObjectNode item = reference.require(Place.ofRow(Manual.TABLE, id));
    var write = reference.write();
    write.update(Manual.TABLE, item, Reference.valuesOf(item).put("checkedAt", checkedAt));
    write.send();
  }

  @Override
  public long checkedAt(String id) {
    return Reader.of(reference.require(Place.ofRow(Manual.TABLE, id))).number("checkedAt");
  }

  @Override
  public long count(String region) {
    Place group = Place.ofEntry(Order.TABLE, "byRegion", region + '#');
    return reference.all(group.pk(), group.sk(), LARGEST_PAGE).size();
  }

  @Override
  public void load(Iterable<Values> rows) {
    reference.load(rows);
  }

  @Override
  public void close() {}
}
