package cosmoskv.suites.release.format2;

import cosmoskv.entity.Entity;
import cosmoskv.entity.Group;
import cosmoskv.entity.Unique;
import java.time.YearMonth;
import java.util.List;
import java.util.Optional;

/**
 * A soft-deleting entity with indexes that ignore case. Version 2 derives {@code domain} by a step,
 * and version 3 indexes it.
 */
final class Guests {
  enum Tier {
    BASIC,
    GOLD
  }

  sealed interface Payment {}

  record Card(String last4, YearMonth expires) implements Payment {}

  record Cash() implements Payment {}

  record Spot(double lat, double lon) {}

  record Address(String street, Optional<Spot> spot) {}

  record GuestV1(
      String id,
      String name,
      String city,
      String email,
      Tier tier,
      Payment payment,
      List<Address> addresses,
      List<String> tags) {}

  record Guest(
      String id,
      String name,
      String city,
      String email,
      Tier tier,
      Payment payment,
      List<Address> addresses,
      List<String> tags,
      String domain) {
    GuestV1 first() {
      return new GuestV1(id, name, city, email, tier, payment, addresses, tags);
    }

    Guest called(String newId, String newName) {
      return new Guest(newId, newName, city, email, tier, payment, addresses, tags, domain);
    }

    Guest at(String newEmail, String newDomain) {
      return new Guest(id, name, city, newEmail, tier, payment, addresses, tags, newDomain);
    }
  }

  static final Entity<GuestV1, String> FIRST =
      Entity.of("guests", GuestV1.class, GuestV1::id)
          .with(
              Unique.on("byName", GuestV1::name).ignoringCase(),
              Group.on("byCity", GuestV1::city).ignoringCase().sortedBy(GuestV1::tier),
              Group.each("byTag", GuestV1::tags).ignoringCase(),
              Group.all("changes", GuestV1.class).sortedByStamp())
          .softDeleting();

  /** Stored at version 1. The accents of its name and its city are composed. */
  static final Guest COMPOSED =
      new Guest(
          "g1",
          "Jos\u00e9",
          "Z\u00fcrich",
          "jose@one.example",
          Tier.GOLD,
          new Card("4242", YearMonth.of(2031, 7)),
          List.of(
              new Address("Limmatquai 1", Optional.of(new Spot(47.37, 8.54))),
              new Address("Postfach", Optional.empty())),
          List.of("Quiet", "late"),
          "one.example");

  /** Stored at version 2, with a domain of its own. Its accents are combining ones. */
  static final Guest COMBINING =
      guest("g2", "JOSE\u0301", "ZU\u0308RICH", "QUIET").at("g2@one.example", "chosen.example");

  /** Stored at version 2, and then given this address by the code of version 1. */
  static final Guest MOVED =
      guest("g3", "Strauß", "Z\u00dcRICH").at("g3@two.example", "two.example");

  /** A tombstone at version 1. */
  static final Guest GONE = guest("g4", "Ada", "z\u00fcrich", "quiet");

  /** In the tenant's partition, under the key and the name of {@link #COMPOSED}. */
  static final Guest TENANTS = guest("g1", "Jos\u00e9", "Oslo");

  final Unique<Guest, String> byName = Unique.on("byName", Guest::name).ignoringCase();
  final Group<Guest, String, Tier> byCity =
      Group.on("byCity", Guest::city).ignoringCase().sortedBy(Guest::tier);
  final Group<Guest, String, Void> byTag = Group.each("byTag", Guest::tags).ignoringCase();
  final Group<Guest, Void, String> changes = Group.all("changes", Guest.class).sortedByStamp();
  final Group<Guest, String, Void> byDomain = Group.on("byDomain", Guest::domain);
  final Entity<Guest, String> entity;

  Guests(int version) {
    Entity<Guest, String> second =
        Entity.of("guests", GuestV1.class, GuestV1::id).evolve(Guest.class, Guests::upgrade);
    entity =
        (version >= 3
                ? second.with(byName, byCity, byTag, changes, byDomain)
                : second.with(byName, byCity, byTag, changes))
            .softDeleting();
  }

  private static Guest upgrade(GuestV1 old) {
    return new Guest(
        old.id(),
        old.name(),
        old.city(),
        old.email(),
        old.tier(),
        old.payment(),
        old.addresses(),
        old.tags(),
        old.email().replaceAll(".*@", ""));
  }

  private static Guest guest(String id, String name, String city, String... tags) {
    return new Guest(
        id,
        name,
        city,
        id + "@one.example",
        Tier.BASIC,
        new Cash(),
        List.of(),
        List.of(tags),
        "one.example");
  }
}
