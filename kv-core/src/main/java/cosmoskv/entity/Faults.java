package cosmoskv.entity;

import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.mapping.Unfit;
import java.util.function.Supplier;

/** Reports what the mapping of records finds unfit. */
final class Faults {
  private Faults() {}

  /** The error for the caller; {@code place} says where the fault lies. */
  static DatabaseException of(Unfit fault, Reason reason, String place) {
    return new DatabaseException(reason, place + ": " + fault.getMessage(), fault.getCause());
  }

  /** Runs a step of a definition, and reports its faults as an invalid schema. */
  static <R> R defining(String place, Supplier<R> step) {
    return as(Reason.INVALID_SCHEMA, place, step);
  }

  static <R> R as(Reason reason, String place, Supplier<R> step) {
    try {
      return step.get();
    } catch (Unfit e) {
      throw of(e, reason, place);
    }
  }
}
