package cosmoskv;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * Every failure that the library reports. Match on {@link #reason()}, or on its {@link
 * Reason#category()}.
 *
 * <p>A write that throws wrote nothing, unless the reason is {@link Reason#OUTCOME_UNKNOWN}, or it
 * is a bulk write, which says how far it came.
 */
public final class DatabaseException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** What went wrong. */
  public enum Reason {
    /** A schema or an entity is not well formed. */
    INVALID_SCHEMA(Category.CALL),
    /** A value does not suit its column, or cannot be kept exactly. */
    INVALID_VALUE(Category.CALL),
    /** A query names no index of its table, or does not suit the index. */
    INVALID_QUERY(Category.CALL),
    /** A setting of the client, the account or the file cannot be used. */
    INVALID_CONFIGURATION(Category.OPERATOR),
    /** None of the database's schemas has the table. */
    UNKNOWN_TABLE(Category.CALL),
    /** Another row has the key. */
    ALREADY_EXISTS(Category.DATA),
    /** Another row has the values of a unique index. */
    UNIQUE_VIOLATION(Category.DATA),
    /** There is no row to read or change. */
    NOT_FOUND(Category.DATA),
    /** A row has changed since it was read; for a transaction, on every attempt. */
    CONFLICT(Category.DATA),
    /** A condition that the caller set does not hold. */
    CONDITION_FAILED(Category.DATA),
    /** An update would change the key. */
    KEY_CHANGED(Category.CALL),
    /** One atomic write names a row twice. */
    DUPLICATE_TARGET(Category.CALL),
    /** A transaction's body wrote through the database, and not through the transaction. */
    OUTSIDE_TRANSACTION(Category.CALL),
    /** A counter would leave its range. */
    COUNTER_OVERFLOW(Category.DATA),
    /** The write does not fit one batch, or a query has passed its scan limit. */
    TOO_LARGE(Category.CALL),
    /** Stored data is not in the form that its schema gives. */
    CANNOT_DECODE(Category.OPERATOR),
    /** The write may have committed, and may still. */
    OUTCOME_UNKNOWN(Category.IN_DOUBT),
    /** The service is refusing requests because there are too many. */
    THROTTLED(Category.TRY_LATER),
    /** The backend is held up by other writers. */
    BUSY(Category.TRY_LATER),
    /** The call's time ran out. */
    DEADLINE_EXCEEDED(Category.TRY_LATER),
    /** The thread was interrupted. Its interrupt flag is set. */
    INTERRUPTED(Category.TRY_LATER),
    /** The partition, or the disk, has no room. */
    PARTITION_FULL(Category.OPERATOR),
    /** The backend refused the credential. */
    ACCESS_DENIED(Category.OPERATOR),
    /** The backend cannot be reached. */
    UNAVAILABLE(Category.TRY_LATER),
    /** The database is not set up for this code. A server answers 503. */
    MIGRATION_REQUIRED(Category.OPERATOR),
    /** A migration would damage data, or the data is not this library's. */
    MIGRATION_REFUSED(Category.OPERATOR),
    /** A migration has changed the table since this process read the schema. */
    SCHEMA_CHANGED(Category.TRY_LATER),
    /** The database or the transaction is closed. */
    CLOSED(Category.CALL),
    /** Any other fault of the backend. */
    BACKEND_FAILURE(Category.OPERATOR);

    private final Category category;

    Reason(Category category) {
      this.category = category;
    }

    /** What to do about it. */
    public Category category() {
      return category;
    }
  }

  /** What to do about a {@link Reason}. */
  public enum Category {
    /** The stored rows refuse the call. Handle it as a case of the application's. */
    DATA,
    /** The call is wrong, whatever is stored. Change the code or its input. */
    CALL,
    /** The same call may succeed later. */
    TRY_LATER,
    /** Someone must see to the database, its account or its settings. */
    OPERATOR,
    /** A write may have committed. Find out before calling again, or use an idempotency key. */
    IN_DOUBT
  }

  private final Reason reason;
  private @Nullable String table;
  private @Nullable String index;
  private @Nullable String column;
  private @Nullable String setting;
  private transient @Nullable Key key;
  private int operation = -1;
  private Duration retryAfter = Duration.ZERO;

  /** A failure with no cause. */
  public DatabaseException(Reason reason, String message) {
    this(reason, message, null);
  }

  /** A failure that {@code cause} led to. */
  public DatabaseException(Reason reason, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.reason = reason;
  }

  /** What went wrong. */
  public Reason reason() {
    return reason;
  }

  /** The table at fault. */
  public Optional<String> table() {
    return Optional.ofNullable(table);
  }

  /** The index at fault. */
  public Optional<String> index() {
    return Optional.ofNullable(index);
  }

  /** The column at fault. */
  public Optional<String> column() {
    return Optional.ofNullable(column);
  }

  /** The key of the row that failed a commit, or that an entity cannot be read from. */
  public Optional<Key> key() {
    return Optional.ofNullable(key);
  }

  /** The settings row that a migration must write, such as {@code schema.orders}. */
  public Optional<String> setting() {
    return Optional.ofNullable(setting);
  }

  /** The position, from 0, of the failed write in an atomic list or a bulk write. */
  public OptionalInt operation() {
    return operation < 0 ? OptionalInt.empty() : OptionalInt.of(operation);
  }

  /** How long the service asked its clients to wait, or zero. */
  public Duration retryAfter() {
    return retryAfter;
  }

  /** Sets {@link #table()}. */
  @CanIgnoreReturnValue
  public DatabaseException inTable(String name) {
    table = name;
    return this;
  }

  /** Sets {@link #index()}. */
  @CanIgnoreReturnValue
  public DatabaseException inIndex(@Nullable String name) {
    index = name;
    return this;
  }

  /** Sets {@link #column()}. */
  @CanIgnoreReturnValue
  public DatabaseException inColumn(@Nullable String name) {
    column = name;
    return this;
  }

  /** Sets {@link #key()}. */
  @CanIgnoreReturnValue
  public DatabaseException atKey(@Nullable Key row) {
    key = row;
    return this;
  }

  /** The same failure with more context at the start of its message. */
  public DatabaseException prefixed(String context) {
    var copy = new DatabaseException(reason, context + getMessage(), this);
    copy.table = table;
    copy.index = index;
    copy.column = column;
    copy.key = key;
    copy.setting = setting;
    copy.operation = operation;
    copy.retryAfter = retryAfter;
    return copy;
  }

  /** Sets {@link #setting()}. */
  @CanIgnoreReturnValue
  public DatabaseException inSetting(String name) {
    setting = name;
    return this;
  }

  /** Sets {@link #operation()}. */
  @CanIgnoreReturnValue
  public DatabaseException atOperation(int position) {
    operation = position;
    return this;
  }

  /** Sets {@link #retryAfter()}. */
  @CanIgnoreReturnValue
  public DatabaseException retryingAfter(Duration wait) {
    retryAfter = wait;
    return this;
  }
}
