package cosmoskv.outbox;

import java.time.Instant;

/**
 * A message, as a handler gets it.
 *
 * @param id a ULID that is the same for every consumer and every try, by which to tell a repeat
 * @param partition where it was published; empty for the default one
 * @param key what it was published under
 * @param value the record, in this code's version
 * @param publishedAt the time on the publisher's clock
 * @param attempt 1 at first, and higher after each try that failed, or that it had to itself when
 *     its process died. A repeat may still have 1.
 * @param <T> the record
 */
public record Message<T>(
    String id, String partition, String key, T value, Instant publishedAt, int attempt) {}
