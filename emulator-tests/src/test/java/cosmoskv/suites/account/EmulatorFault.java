package cosmoskv.suites.account;

/** What Microsoft's Linux emulator is reported to get wrong, or says that it leaves out. */
public enum EmulatorFault {
  BATCH_ROLLBACK("commits part of a failed batch", 304),
  BATCH_IF_MATCH("ignores If-Match in a batch", 302),
  BATCH_LIMITS("does not enforce a batch's limits of 100 operations and 2 MB", 292),
  NUL("answers 500 for an item with a NUL character", 333),
  PARTITION_KEY_DEFINITION("answers 500 for a partition key that the Java SDK defines", 346),
  CONTAINER_POLICIES("accepts indexing policies and container updates, and ignores them"),
  REQUEST_UNITS("does not charge request units"),
  AUTHORIZATION("does not check credentials");

  private final String reason;

  EmulatorFault(String behaviour, int report) {
    reason =
        "The emulator is reported to be wrong: it "
            + behaviour
            + " (https://github.com/Azure/azure-cosmos-db-emulator-docker/issues/"
            + report
            + ")";
  }

  EmulatorFault(String behaviour) {
    reason = "By its documentation, the emulator " + behaviour;
  }

  public String reason() {
    return reason;
  }
}
