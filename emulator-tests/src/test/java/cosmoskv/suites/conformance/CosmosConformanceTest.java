package cosmoskv.suites.conformance;

import cosmoskv.simulator.Consistency;
import cosmoskv.simulator.CosmosSimulator;
import cosmoskv.suites.account.Account;
import cosmoskv.suites.account.EmulatorFault;
import cosmoskv.suites.account.ScratchDatabase;
import cosmoskv.suites.backend.Backend;
import cosmoskv.testkit.Conformance;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;

/** The conformance suite through the SDK. */
class CosmosConformanceTest {
  /** The cases that fail on a store which keeps the ops before a failed one. */
  private static final List<String> NEED_ROLLBACK =
      List.of(
          "backfillFailsOnAValueThatANewerRowHolds",
          "checkAbsentOfAValueSeesTheStateBeforeTheWrite",
          "eachValueOfAListIsUnique",
          "earlierOfACheckAbsentAndATakerIsNamed",
          "failingOpAtEachPositionLeavesNothing",
          "firstFailureIsNamedAndUndoesTheRest",
          "freedValueGoesToOneTakerOnly",
          "initCreatesTheRowAndIsIgnoredAfterwards",
          "initFailsOnATakenUniqueValue",
          "insertAndPatchFailOnATakenValue",
          "keyAndUniqueValuesOfAnExpiredRowAreFree",
          "nullSortColumnHidesARowFromQueriesButItHoldsItsValue",
          "oneHeirOfAnExpiredRowWins",
          "oneTakerOfAUniqueValueWins",
          "oneWriteSpansTablesWhoseKeysDoNotMeet",
          "patchRenewsOrEndsTheExpiryOfRowAndEntries",
          "pruneSparesAValueThatAnotherRowHasTaken",
          "severalColumnsAreUniqueTogetherAndTheIndexIsNamed",
          "takingAnOldValueSparesTheNewRowUnderTheSameKey",
          "twoOpsOfOneWriteCannotTakeOneValue",
          "valueThatItsRowKeepsInTheSameWriteIsTaken");

  /** The cases that delete by an outdated ETag, and do not also need a rollback. */
  private static final List<String> NEED_IF_MATCH =
      List.of(
          "tokenOfAnEarlierVersionDeletesNothing",
          "guardIsStaleAfterAChange",
          "guardIsStaleAfterADeleteAndAnEqualInsert",
          "staleGuardIsNamedBeforeALaterTakenKey",
          "staleRowCannotFreeAValueThatAnotherNowHolds",
          "oneWriterUnderAGuardWins");

  /** The cases that store a NUL character in a column. Keys and partition names escape it. */
  private static final List<String> NEED_NUL =
      List.of(
          "bytesOfEscapesAndCopiesCountAndTheLargestWriteCommits",
          "itemComesBackAsItCame",
          "textKeepsEveryCharacter",
          "textRanksAsUtf8");

  private static Conformance on(String connectionString, String databaseId) {
    return Conformance.ofStore(
        environment -> Backend.container(connectionString, databaseId).connect(environment));
  }

  /** The simulator is the run's own, since the run changes its settings and its clock. */
  private static Stream<DynamicNode> simulated(
      CosmosSimulator simulator, Conformance.Indexes indexes) {
    return on(simulator.connectionString(), "conformance")
        .withBackendClock(simulator.clock()::advance)
        .tests(indexes)
        .onClose(simulator::close);
  }

  @TestFactory
  @Tag("long")
  Stream<DynamicNode> simulatorWithCopiedIndexesFullQueryPlansAndShortPages() {
    CosmosSimulator simulator = CosmosSimulator.start();
    simulator.settings().maxPageItems(2);
    return simulated(simulator, Conformance.Indexes.COPIED);
  }

  @TestFactory
  Stream<DynamicNode> simulatorWithInlineIndexesEmptyQueryPlansAndEmptyPages() {
    CosmosSimulator simulator = CosmosSimulator.start();
    simulator.settings().emptyQueryPlans(true).emptyPages(true);
    return simulated(simulator, Conformance.Indexes.INLINE);
  }

  @TestFactory
  @Tag("long")
  Stream<DynamicNode> simulatorWithKeyOnlyIndexesOnASessionAccount() {
    CosmosSimulator simulator = CosmosSimulator.start();
    simulator.settings().consistency(Consistency.SESSION);
    return simulated(simulator, Conformance.Indexes.KEY_ONLY);
  }

  @TestFactory
  Stream<DynamicNode> emulator() {
    ScratchDatabase database = Account.EMULATOR.scratchDatabase();
    Conformance suite = on(Account.EMULATOR.connectionString(), database.name());
    for (String name : NEED_IF_MATCH) {
      suite = suite.skipping(name, EmulatorFault.BATCH_IF_MATCH.reason());
    }
    for (String name : NEED_ROLLBACK) {
      suite = suite.skipping(name, EmulatorFault.BATCH_ROLLBACK.reason());
    }
    for (String name : NEED_NUL) {
      suite = suite.skipping(name, EmulatorFault.NUL.reason());
    }
    return suite.tests().onClose(database::close);
  }

  @TestFactory
  Stream<DynamicNode> liveAccount() {
    ScratchDatabase database = Account.LIVE.scratchDatabase();
    return on(Account.LIVE.connectionString(), database.name()).tests().onClose(database::close);
  }
}
