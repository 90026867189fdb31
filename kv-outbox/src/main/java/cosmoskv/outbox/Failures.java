package cosmoskv.outbox;

import com.google.common.base.Ascii;
import com.google.common.collect.Sets;
import cosmoskv.DatabaseException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Describes what a handler threw. */
final class Failures {
  private static final String CAUSED_BY = "; caused by ";

  private static final int MAX_CAUSES = 100;

  private Failures() {}

  /** For the log: the classes and frames of all causes, and no text, which may hold a secret. */
  static String trace(Throwable failure) {
    List<String> lines = new ArrayList<>();
    for (Throwable each : chain(failure)) {
      lines.add(
          (lines.isEmpty() ? "" : "Caused by: ")
              + each.getClass().getName()
              + (each instanceof DatabaseException known ? ": " + known.reason() : ""));
      for (StackTraceElement frame : each.getStackTrace()) {
        lines.add("\tat " + frame);
      }
    }
    return String.join(System.lineSeparator(), lines);
  }

  /** For the row: the failure and its root cause, neither of which crowds the other out. */
  static String summary(Throwable failure) {
    List<Throwable> chain = chain(failure);
    String outer = textOf(failure);
    if (chain.size() == 1) {
      return outer;
    }
    String root = CAUSED_BY + textOf(chain.get(chain.size() - 1));
    int room = Math.max(Storage.MAX_ERROR / 2, Storage.MAX_ERROR - root.length());
    return Ascii.truncate(outer, room, "…") + root;
  }

  /** Causes may form a loop, or be made on demand without end. */
  private static List<Throwable> chain(Throwable failure) {
    List<Throwable> chain = new ArrayList<>();
    Set<Throwable> seen = Sets.newIdentityHashSet();
    for (Throwable each = failure;
        each != null && chain.size() < MAX_CAUSES && seen.add(each);
        each = each.getCause()) {
      chain.add(each);
    }
    return chain;
  }

  /** An exception that builds its text on demand may fail at that. */
  private static String textOf(Throwable failure) {
    try {
      return failure.toString();
    } catch (RuntimeException e) {
      return failure.getClass().getName();
    }
  }
}
