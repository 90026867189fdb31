package cosmoskv.suites.release.format2;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import cosmoskv.entity.Entity;
import cosmoskv.entity.Group;
import cosmoskv.entity.Unique;
import java.io.IOException;
import java.util.List;
import java.util.Objects;

/**
 * An entity with a counter, key-only indexes and two classes that Jackson maps. Version 2 renames
 * it, and renames, adds and removes a component.
 */
final class Rooms {
  /** Stored as text, by the module's serializer. */
  static final class Colour {
    private final int rgb;

    Colour(int rgb) {
      this.rgb = rgb;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Colour that && rgb == that.rgb;
    }

    @Override
    public int hashCode() {
      return rgb;
    }

    @Override
    public String toString() {
      return "#%06x".formatted(rgb);
    }
  }

  /** Stored as an object that has all of its fields. */
  static final class Bed {
    private final String kind;
    private final int width;

    @JsonCreator
    Bed(@JsonProperty("kind") String kind, @JsonProperty("width") int width) {
      this.kind = kind;
      this.width = width;
    }

    public String getKind() {
      return kind;
    }

    public int getWidth() {
      return width;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Bed that && kind.equals(that.kind) && width == that.width;
    }

    @Override
    public int hashCode() {
      return Objects.hash(kind, width);
    }
  }

  record Chamber(
      long number,
      String name,
      String phone,
      Colour colour,
      Bed bed,
      List<String> features,
      long views) {}

  record Room(
      long number,
      String title,
      Colour colour,
      Bed bed,
      List<String> features,
      long views,
      String wing) {}

  static final Entity<Chamber, Long> FIRST =
      Entity.of("chambers", Chamber.class, Chamber::number, module())
          .counting(Chamber::views)
          .with(
              Unique.on("byName", Chamber::name).keyOnly(),
              Group.each("byFeature", Chamber::features).keyOnly());

  static final Unique<Room, String> BY_TITLE = Unique.on("byTitle", Room::title).keyOnly();
  static final Group<Room, String, Void> BY_FEATURE =
      Group.each("byFeature", Room::features).keyOnly();
  static final Group<Room, String, Void> BY_WING = Group.on("byWing", Room::wing).inlined();
  static final Entity<Room, Long> ROOMS =
      Entity.of("rooms", Room.class, Room::number, module())
          .renamedFrom("chambers")
          .renamed("name", Room::title)
          .added(Room::wing, "main")
          .removed("phone", "none")
          .counting(Room::views)
          .with(BY_TITLE, BY_FEATURE, BY_WING);

  /** Stored by version 1. Its views were counted after its entries were written. */
  static final Room ATTIC =
      new Room(
          1,
          "Attic",
          new Colour(0x00ff7f),
          new Bed("twin", 90),
          List.of("view", "bath"),
          3,
          "main");

  /** Stored by version 2. */
  static final Room LOFT =
      new Room(2, "Loft", new Colour(0), new Bed("king", 180), List.of("view"), 0, "east");

  private Rooms() {}

  static Chamber chamber(Room room, String phone, long views) {
    return new Chamber(
        room.number(), room.title(), phone, room.colour(), room.bed(), room.features(), views);
  }

  private static SimpleModule module() {
    return new SimpleModule("colours")
        .addSerializer(Colour.class, ToStringSerializer.instance)
        .addDeserializer(
            Colour.class,
            new JsonDeserializer<Colour>() {
              @Override
              public Colour deserialize(JsonParser parser, DeserializationContext context)
                  throws IOException {
                return new Colour(Integer.decode(parser.getText()));
              }
            });
  }
}
