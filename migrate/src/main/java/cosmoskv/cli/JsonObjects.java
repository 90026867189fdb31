package cosmoskv.cli;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import cosmoskv.DatabaseException;
import cosmoskv.Json;
import cosmoskv.Row;
import cosmoskv.cli.Literals.Unfit;
import cosmoskv.cli.RowSource.BadRow;
import cosmoskv.schema.Column;
import cosmoskv.schema.ColumnType;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Turns JSON objects into rows.
 *
 * <p>An object with a {@code _rid} that is no column is a document of Cosmos DB, whose bytes are in
 * Base64. That field comes last, so bytes wait for the end of the object.
 */
record JsonObjects(Fields fields, Cells cells) {
  JsonObjects(Fields fields, ValueOptions options) {
    this(fields, new Cells(options, fields.table()));
  }

  /** The row in the object that the parser has just entered. */
  Row row(JsonParser parser, String place) throws IOException, BadRow {
    var reader = new JsonValues(cells);
    Map<String, @Nullable Object> values = new HashMap<>();
    Map<String, Column> waiting = new HashMap<>();
    Set<String> seen = new HashSet<>();
    boolean document = false;
    for (String name; (name = nextName(parser, seen, place)) != null; ) {
      try {
        seen.add(name);
        Column column = fields.exactly(name);
        parser.nextToken();
        if (column == null) {
          document |= name.equals("_rid");
          parser.skipChildren();
        } else if (values.containsKey(column.name())) {
          throw new Unfit("it is given twice");
        } else if (standsForNull(column, parser)) {
          values.put(column.name(), column.orFallback(null));
        } else {
          Object value = reader.read(column, parser);
          values.put(column.name(), column.orFallback(value));
          if (value != null && column.type() == ColumnType.BYTES) {
            waiting.put(name, column);
          }
        }
      } catch (Unfit | DatabaseException e) {
        throw new BadRow(place, fields.table(), name, e.getMessage());
      } catch (JsonProcessingException e) {
        throw new BadRow(place, fields.table(), name, notJson(parser, e));
      }
    }
    for (Map.Entry<String, Column> each : waiting.entrySet()) {
      Column column = each.getValue();
      try {
        values.put(
            column.name(),
            cells.settled(
                column, values.get(column.name()), document ? CellBytes.Encoding.BASE64 : null));
      } catch (Unfit | DatabaseException e) {
        throw new BadRow(place, fields.table(), each.getKey(), e.getMessage());
      }
    }
    for (String name : fields.nestedBytes()) {
      if (document && values.get(name) != null) {
        throw new BadRow(
            place,
            fields.table(),
            fields.table().labelOf(name),
            "the entity has bytes within it, which are not converted from a document's Base64. Skip it with --ignore");
      }
    }
    return fields.row(values);
  }

  /** A {@code json} column takes any value as it stands. */
  private boolean standsForNull(Column column, JsonParser parser) throws IOException {
    return parser.currentToken().isScalarValue()
        && (column.type() != ColumnType.JSON || column.multi())
        && cells.nulls().isNamed(column, parser.getText());
  }

  /** The parser reads the start of a value together with its name. */
  private @Nullable String nextName(JsonParser parser, Set<String> seen, String place)
      throws IOException, BadRow {
    try {
      return parser.nextFieldName();
    } catch (JsonProcessingException e) {
      String name = parser.currentName();
      if (name == null || seen.contains(name)) {
        throw e;
      }
      throw new BadRow(place, fields.table(), name, notJson(parser, e));
    }
  }

  static JsonLocation locate(JsonParser parser, JsonProcessingException e) {
    return e.getLocation() == null ? parser.currentLocation() : e.getLocation();
  }

  static String notJson(JsonParser parser, JsonProcessingException e) {
    String fault = Json.faultOf(e);
    if (e instanceof StreamConstraintsException) {
      return "the JSON is past a limit: " + fault;
    } else if (fault.contains("end-of-input")) {
      return "the input ends in the middle of its JSON; it may have been cut off";
    }
    JsonLocation at = locate(parser, e);
    return "not JSON at line %d, position %d: %s"
        .formatted(at.getLineNr(), at.getColumnNr(), fault);
  }
}
