package cosmoskv.job;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import cosmoskv.Json;
import cosmoskv.StoredRow;
import cosmoskv.catalog.Catalog;
import cosmoskv.spi.Op;
import cosmoskv.spi.WriteResult;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A settings row that says how far a job has come. It stands apart from the catalog, so saving it
 * disturbs no application. Whatever any process saves for the same task is true, so a save that
 * loses a race is simply dropped.
 */
public final class Cursor {
  private final Job job;
  private final String name;
  private final String task;
  private final int interval;
  private @Nullable StoredRow row;
  private long unsaved;

  /**
   * Reads the cursor.
   *
   * @param task tells this piece of work from earlier ones under the same name
   * @param interval how much work goes between two saves
   */
  public Cursor(Job job, String name, String task, int interval) {
    this.job = job;
    this.name = "cursor." + name;
    this.task = task;
    this.interval = interval;
    read();
  }

  private void read() {
    row = job.step(call -> Optional.ofNullable(Catalog.row(job.root(), call, name))).orElse(null);
  }

  /** What was last saved for the task; a missing node if nothing was. */
  public JsonNode position() {
    JsonNode saved = row == null ? MissingNode.getInstance() : Catalog.value(row);
    return task.equals(saved.path("task").textValue()) ? saved : MissingNode.getInstance();
  }

  /** Counts work, and saves the position when enough is done. */
  public void advance(long work, ObjectNode position) {
    unsaved += work;
    if (unsaved < interval) {
      return;
    }
    unsaved = 0;
    Op save = Catalog.set(row, name, new Json(position.put("task", task).toString()));
    if (job.store(List.of(save)) instanceof WriteResult.Committed committed) {
      row = committed.rows().get(0).orElseThrow();
    } else {
      read();
    }
  }

  public void remove() {
    if (row != null) {
      job.store(List.of(new Op.Delete(Catalog.SETTINGS, row)));
      row = null;
    }
  }
}
