package cosmoskv.simulator;

import com.fasterxml.jackson.databind.node.BooleanNode;
import java.util.List;
import java.util.function.Predicate;

/** The part of a filter that indexes answer. An item that passes it is loaded, and paid for. */
final class IndexedFilter {
  private static final Expr EVERY_ITEM = new Expr.Constant(BooleanNode.TRUE);

  private IndexedFilter() {}

  /** A filter that holds wherever the given one does, and reads indexed paths alone. */
  static Expr of(Expr filter, Predicate<Expr.Path> indexed) {
    if (isServed(filter, indexed)) {
      return filter;
    }
    if (filter instanceof Expr.Junction junction) {
      List<Expr> parts = junction.children().stream().map(part -> of(part, indexed)).toList();
      return new Expr.Junction(junction.and(), parts);
    }
    return EVERY_ITEM;
  }

  /** Whether indexes alone decide a test: one that compares indexed paths with constants. */
  static boolean isServed(Expr test, Predicate<Expr.Path> indexed) {
    if (test instanceof Expr.Junction || test instanceof Expr.Not) {
      return test.children().stream().allMatch(part -> isServed(part, indexed));
    }
    if (test instanceof Expr.Comparison c) {
      return (c.left() instanceof Expr.Constant && isKnown(c.right(), indexed))
          || (c.right() instanceof Expr.Constant && isKnown(c.left(), indexed));
    }
    if (test instanceof Expr.StartsWith starts) {
      return starts.prefix() instanceof Expr.Constant && isKnown(starts.text(), indexed);
    }
    return isKnown(test instanceof Expr.IsType check ? check.operand() : test, indexed);
  }

  private static boolean isKnown(Expr value, Predicate<Expr.Path> indexed) {
    return value instanceof Expr.Constant
        || (value instanceof Expr.Path path && indexed.test(path));
  }
}
