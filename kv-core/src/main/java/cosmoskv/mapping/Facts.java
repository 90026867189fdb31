package cosmoskv.mapping;

import java.util.Collection;
import java.util.List;

/** Collects what stored values rely on, one place of a record at a time. */
public interface Facts {
  /** The type at a path, with its constants or components, and whether it is a boxed primitive. */
  void add(String path, String type, Collection<String> names, boolean nullable);

  default void add(String path, String type) {
    add(path, type, List.of(), false);
  }
}
