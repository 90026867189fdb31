package cosmoskv.simulator;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a request's headers, its region and the account promise of a read.
 *
 * @param quorum whether it asks two replicas, and so costs double
 * @param latest whether it sees every commit
 * @param floor the last commit that it must see, from its session token
 */
record ReadMode(boolean quorum, boolean latest, long floor) {
  static final String SESSION_TOKEN = "x-ms-session-token";

  /** A range's id, then its commit number: alone, or after a version and before the regions'. */
  private static final Pattern TOKEN =
      Pattern.compile("(\\d+):(?:-?\\d+#)?(-?\\d{1,18})(?:#\\d+=-?\\d+)*");

  static ReadMode of(Request request, Settings settings) {
    Consistency account = settings.consistency();
    String asked = request.header("x-ms-consistency-level");
    Consistency level = asked == null ? account : Consistency.ofWireName(asked);
    if (level.compareTo(account) < 0) {
      throw ServiceException.badRequest(
          "A request cannot ask for more than the account's consistency");
    }
    String strategy = request.header("x-ms-cosmos-read-consistency-strategy");
    if (strategy != null && !strategy.equals("Default") && !settings.ignoreReadStrategy()) {
      if (asked != null) {
        throw ServiceException.badRequest(
            "A request takes a consistency level or a read strategy, not both");
      }
      level = ofStrategy(strategy, account);
    }
    return switch (level) {
      case STRONG -> new ReadMode(true, true, 0);
      // The quorum is the region's own, and another region may not have the last commits yet.
      case BOUNDED_STALENESS ->
          new ReadMode(true, request.inFirstRegion || account == Consistency.STRONG, 0);
      case SESSION -> new ReadMode(false, false, floor(request));
      case CONSISTENT_PREFIX, EVENTUAL -> new ReadMode(false, false, 0);
    };
  }

  /** The session token of a position in the one partition key range. */
  static String token(long position) {
    return "0:-1#" + position;
  }

  private static Consistency ofStrategy(String strategy, Consistency account) {
    if (strategy.equals("GlobalStrong") && account != Consistency.STRONG) {
      throw ServiceException.badRequest("GlobalStrong needs a Strong account");
    }
    return switch (strategy) {
      case "GlobalStrong" -> Consistency.STRONG;
      case "LatestCommitted" -> Consistency.BOUNDED_STALENESS;
      case "Session" -> Consistency.SESSION;
      case "Eventual" -> Consistency.EVENTUAL;
      default -> throw ServiceException.badRequest("Not a read strategy: " + strategy);
    };
  }

  private static long floor(Request request) {
    String header = request.header(SESSION_TOKEN);
    if (header == null) {
      return 0;
    }
    long floor = 0;
    for (String part : header.split(",", -1)) {
      Matcher token = TOKEN.matcher(part.strip());
      if (!token.matches()) {
        throw ServiceException.badRequest("Not a session token: " + header);
      }
      if (token.group(1).equals("0")) {
        floor = Math.max(floor, Long.parseLong(token.group(2)));
      }
    }
    return floor;
  }
}
