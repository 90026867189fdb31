package cosmoskv.outbox;

import java.time.Instant;

/**
 * A message that one consumer has failed on too often.
 *
 * @param partition empty for the default one
 * @param tries how often it was tried
 * @param error the class and message of what the last try threw, and of its root cause
 */
public record SetAside(
    String topic,
    String consumer,
    String id,
    String partition,
    String key,
    Instant publishedAt,
    int tries,
    String error) {}
