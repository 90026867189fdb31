package cosmoskv.cosmos;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.net.UrlEscapers;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import reactor.core.publisher.Mono;

/** The two reads that the Java SDK can neither make nor show, through the JDK's HTTP client. */
final class Rest {
  private static final DateTimeFormatter HTTP_DATE =
      DateTimeFormatter.ofPattern("EEE, dd MMM yyyy HH:mm:ss 'GMT'", Locale.US);

  private Rest() {}

  /** The account, with its regions. */
  static Mono<JsonNode> account(CosmosConfig config) {
    return get(config, "", "", HttpRequest.newBuilder());
  }

  /** The container, with the sizes of its largest logical partitions. */
  static Mono<JsonNode> statistics(CosmosConfig config) {
    return get(
        config,
        "colls",
        "dbs/" + config.databaseId() + "/colls/" + config.containerId(),
        HttpRequest.newBuilder()
            .header("x-ms-documentdb-populatequotainfo", "true")
            .header("x-ms-documentdb-populatepartitionstatistics", "true"));
  }

  private static Mono<JsonNode> get(
      CosmosConfig config, String type, String link, HttpRequest.Builder request) {
    String date = HTTP_DATE.format(ZonedDateTime.now(ZoneOffset.UTC));
    request
        .uri(config.endpoint().resolve("/" + UrlEscapers.urlFragmentEscaper().escape(link)))
        .version(HttpClient.Version.HTTP_1_1)
        .timeout(Requests.TIMEOUT)
        .header("x-ms-version", "2020-07-15")
        .header("x-ms-date", date);
    return config
        .credentials()
        .authorizeRead(type, link, date)
        .map(authorization -> request.header("authorization", authorization).build())
        .flatMap(
            signed ->
                Mono.fromFuture(
                    HttpClient.newHttpClient()
                        .sendAsync(signed, HttpResponse.BodyHandlers.ofString())))
        .flatMap(response -> Mono.fromCallable(() -> body(response)));
  }

  private static JsonNode body(HttpResponse<String> response) throws IOException {
    if (response.statusCode() != 200) {
      throw new IOException("status " + response.statusCode());
    }
    return new ObjectMapper().readTree(response.body());
  }
}
