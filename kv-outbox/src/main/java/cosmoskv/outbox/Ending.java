package cosmoskv.outbox;

/** How a try at a message ended. */
sealed interface Ending {
  /** Without a failure. */
  enum Plain implements Ending {
    /** It is done, and its row has yet to be removed. */
    HANDLED,
    /** It is done, and its row went in the same transaction. */
    COMMITTED,
    /** Another process has taken it out of its queue. */
    GONE,
    /** Its transaction began too late in the drain to outlast a busy database, which is no try. */
    PUT_OFF,
    /** The drain was interrupted, or the consumer closed. That is no try either. */
    INTERRUPTED
  }

  /** The handler threw, or ran out of time. */
  record Failed(Throwable cause) implements Ending {}
}
