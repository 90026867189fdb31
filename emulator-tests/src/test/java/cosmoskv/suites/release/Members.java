package cosmoskv.suites.release;

import cosmoskv.entity.Component;
import cosmoskv.entity.Entity;
import cosmoskv.entity.Group;
import cosmoskv.entity.Unique;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.List;
import java.util.Set;

/** The application's entity with a history: one version adds, the next renames and retypes. */
final class Members {
  record MemberV1(
      String id,
      String email,
      String team,
      List<String> aliases,
      Set<String> tags,
      String name,
      int score) {}

  record MemberV2(
      String id,
      String email,
      String team,
      List<String> aliases,
      Set<String> tags,
      String name,
      int score,
      String domain) {}

  record Member(
      String id,
      String email,
      String team,
      List<String> aliases,
      Set<String> tags,
      String title,
      BigDecimal score,
      String domain) {
    Member moved(String newEmail, String newTeam) {
      return new Member(id, newEmail, newTeam, List.of(), Set.of(), title, score, domain);
    }
  }

  static final Entity<MemberV1, String> FIRST =
      withPatterns(
          first(),
          MemberV1.class,
          MemberV1::email,
          MemberV1::team,
          MemberV1::aliases,
          MemberV1::tags);
  static final Entity<MemberV2, String> SECOND =
      withPatterns(
          second(),
          MemberV2.class,
          MemberV2::email,
          MemberV2::team,
          MemberV2::aliases,
          MemberV2::tags);

  final Unique<Member, String> byEmail = Unique.on("byEmail", Member::email);
  final Unique<Member, String> byAlias = Unique.each("byAlias", Member::aliases);
  final Group<Member, String, String> byTeam =
      Group.on("byTeam", Member::team).sortedBy(Member::email);
  final Group<Member, String, Void> byTag = Group.each("byTag", Member::tags);
  final Group<Member, Void, String> changes =
      Group.all("changes", Member.class).sortedByStamp().inlined();
  final Group<Member, String, Void> byDomain = Group.on("byDomain", Member::domain);
  final Entity<Member, String> entity;

  /** The third version. A pattern belongs to one entity, so each instance has its own. */
  Members(boolean withByDomain) {
    Entity<Member, String> third =
        second()
            .evolve(Member.class, Members::toThird)
            .with(byEmail, byAlias, byTeam, byTag, changes)
            .softDeleting();
    entity = withByDomain ? third.with(byDomain) : third;
  }

  private static Entity<MemberV1, String> first() {
    return Entity.of("members", MemberV1.class, MemberV1::id);
  }

  private static Entity<MemberV2, String> second() {
    return first().evolve(MemberV2.class, Members::toSecond);
  }

  private static MemberV2 toSecond(MemberV1 old) {
    String domain = old.email().substring(old.email().indexOf('@') + 1);
    return new MemberV2(
        old.id(),
        old.email(),
        old.team(),
        old.aliases(),
        old.tags(),
        old.name(),
        old.score(),
        domain);
  }

  private static Member toThird(MemberV2 old) {
    BigDecimal score = BigDecimal.valueOf(old.score(), 1);
    return new Member(
        old.id(),
        old.email(),
        old.team(),
        old.aliases(),
        old.tags(),
        old.name(),
        score,
        old.domain());
  }

  private static <T extends Record> Entity<T, String> withPatterns(
      Entity<T, String> entity,
      Class<T> type,
      Component<T, String> email,
      Component<T, String> team,
      Component<T, Collection<String>> aliases,
      Component<T, Collection<String>> tags) {
    return entity
        .with(
            Unique.on("byEmail", email),
            Unique.each("byAlias", aliases),
            Group.on("byTeam", team).sortedBy(email),
            Group.each("byTag", tags),
            Group.all("changes", type).sortedByStamp().inlined())
        .softDeleting();
  }
}
