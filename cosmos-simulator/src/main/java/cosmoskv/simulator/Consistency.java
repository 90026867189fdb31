package cosmoskv.simulator;

/** An account's default consistency, strongest first. */
public enum Consistency {
  STRONG("Strong"),
  BOUNDED_STALENESS("BoundedStaleness"),
  SESSION("Session"),
  CONSISTENT_PREFIX("ConsistentPrefix"),
  EVENTUAL("Eventual");

  private final String wireName;

  Consistency(String wireName) {
    this.wireName = wireName;
  }

  String wireName() {
    return wireName;
  }

  static Consistency ofWireName(String name) {
    for (Consistency level : values()) {
      if (level.wireName.equalsIgnoreCase(name)) {
        return level;
      }
    }
    throw ServiceException.badRequest("Not a consistency level: " + name);
  }
}
