package cosmoskv.cli;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.util.JsonParserDelegate;
import cosmoskv.DatabaseException;
import cosmoskv.Json;
import cosmoskv.cli.Literals.Unfit;
import cosmoskv.limits.CosmosLimits;
import cosmoskv.schema.Column;
import cosmoskv.schema.ColumnType;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads the values of one row from JSON, by their columns' types. */
final class JsonValues {
  /** No row that takes more can be stored. */
  private static final long MAX_STORED_BYTES = CosmosLimits.LIMITS.batch().bytes();

  /** A longer text is not even read. One that is a little too long gets the database's refusal. */
  static final int MAX_VALUE_CHARS = 4 << 20;

  static final JsonFactory FACTORY =
      JsonFactory.builder()
          .streamReadConstraints(
              StreamReadConstraints.builder().maxStringLength(MAX_VALUE_CHARS).build())
          .build();

  /** The types that are held as text, which a number's digits may stand for. */
  private static final Set<ColumnType> TEXT = EnumSet.range(ColumnType.DECIMAL, ColumnType.ENUM);

  private static final int ISO_DAY_LENGTH = "2021-01-03".length();

  private final Cells cells;
  private long bytesInLists;
  private long charsInJson;

  JsonValues(Cells cells) {
    this.cells = cells;
  }

  /** The value that starts at the parser's token. Bytes are left as the text that was given. */
  @Nullable Object read(Column column, JsonParser parser) throws IOException, Unfit {
    JsonToken token = parser.currentToken();
    // In a json column that must have a value, null is the JSON value.
    boolean takesJsonNull =
        column.type() == ColumnType.JSON && !column.nullable() && !column.multi();
    if (token == JsonToken.VALUE_NULL && !takesJsonNull) {
      return null;
    } else if (!column.multi()) {
      return scalar(column, parser);
    } else if (token == JsonToken.VALUE_STRING && Cells.isList(parser.getText())) {
      return cells.list(column, parser.getText().strip(), this);
    } else if (token != JsonToken.START_ARRAY) {
      throw new Unfit("expected a list, but got " + kind(token));
    }
    List<Object> list = new ArrayList<>();
    while (parser.nextToken() != JsonToken.END_ARRAY) {
      list.add(counted(scalar(column, parser)));
    }
    return list;
  }

  /** Returns an element, unless the row's lists are by now too long to be stored. */
  Object counted(Object element) throws Unfit {
    // A short element takes many times its text on the heap. Stored, a string's quotes are escaped.
    bytesInLists +=
        element instanceof String text
            ? text.length() + 5
            : element instanceof Json json ? json.text().length() + 5 : 2;
    if (bytesInLists > MAX_STORED_BYTES) {
      throw new Unfit("the list is too long for a batch, which holds 2 MB");
    }
    return element;
  }

  private Object scalar(Column column, JsonParser parser) throws IOException, Unfit {
    JsonToken token = parser.currentToken();
    ColumnType type = column.type();
    boolean string = token == JsonToken.VALUE_STRING;
    if (type == ColumnType.JSON) {
      return Json.read(bounded(parser));
    } else if ((type == ColumnType.STRING || type == ColumnType.BYTES) && string) {
      return parser.getText();
    } else if (type == ColumnType.INTEGER && token.isNumeric()) {
      return Literals.integer(parser.getText());
    } else if (type == ColumnType.NUMBER && token.isNumeric()) {
      return Literals.number(parser.getText());
    } else if (type == ColumnType.BOOLEAN && token.isBoolean()) {
      return parser.getBooleanValue();
    } else if (Timestamps.MOMENTS.contains(type) && token.isNumeric()) {
      return Literals.stored(column, cells.timestamps().ofEpoch(column, parser.getText()));
    } else if (string) {
      return fromString(column, parser.getText());
    } else if (Timestamps.LOCAL.contains(type) && token == JsonToken.START_ARRAY) {
      return Literals.stored(column, Timestamps.ofParts(type, parser));
    } else if (TEXT.contains(type) && token.isNumeric() && type != ColumnType.BYTES) {
      return Literals.stored(column, parser.getText());
    }
    throw new Unfit("expected " + type + ", but got " + kind(token));
  }

  /** Stops the copying of JSON values before they fill the heap. */
  private JsonParser bounded(JsonParser parser) {
    return new JsonParserDelegate(parser) {
      @Override
      public @Nullable JsonToken nextToken() throws IOException {
        JsonToken token = super.nextToken();
        charsInJson += getTextLength();
        if (charsInJson > MAX_STORED_BYTES) {
          throw new StreamConstraintsException("it is too long for a batch, which holds 2 MB");
        }
        return token;
      }
    };
  }

  /** A time as an export writes it needs no more looking at. */
  private Object fromString(Column column, String text) throws Unfit {
    try {
      if (Cells.isTime(column.type()) && text.length() >= ISO_DAY_LENGTH && text.charAt(4) == '-') {
        return Literals.stored(column, text);
      }
    } catch (DatabaseException e) {
      // It is written in another way.
    }
    try {
      return cells.fromString(column, text);
    } catch (Unfit | DatabaseException e) {
      throw new Unfit(e.getMessage() + (column.multi() ? "" : NullMarkers.advice(text)));
    }
  }

  static String kind(JsonToken token) {
    return switch (token) {
      case START_OBJECT -> "an object";
      case START_ARRAY -> "a list";
      case VALUE_STRING -> "a string";
      case VALUE_NULL -> "null";
      default -> token.isNumeric() ? "a number" : "a boolean";
    };
  }
}
