package cosmoskv.cosmos;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.azure.core.credential.AccessToken;
import com.azure.core.credential.TokenCredential;
import com.azure.core.credential.TokenRequestContext;
import com.azure.cosmos.CosmosClientBuilder;
import com.google.common.base.Splitter;
import com.google.common.hash.Hashing;
import com.google.common.net.InetAddresses;
import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLEncoder;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/**
 * An account's address and what opens it. Text that is refused is never shown, nor passed to a
 * parser whose exception would show it: people paste secrets into the wrong place.
 */
final class Credentials {
  /** Of the key that Microsoft publishes for its emulator. Azure generates every other key. */
  private static final String EMULATOR_KEY_SHA256 =
      "aa6547439583c3a275d4542a0df6c1ad6a863971be9f2a2220f027cc02aef615";

  private static final String HTTP_SWITCH = "COSMOS.HTTP_CONNECTION_WITHOUT_TLS_ALLOWED";

  /** Entra ID does not know the account's scope. The SDK then asks for the general one. */
  private static final String UNKNOWN_SCOPE = "AADSTS500011";

  private static final List<String> PARTS = List.of("AccountEndpoint", "AccountKey", "Database");

  /** The Entra credential gave no token, so nothing was sent. */
  static final class NoToken extends RuntimeException {
    private static final long serialVersionUID = 1L;

    NoToken(Throwable cause) {
      super(
          "The credential gave no token"
              + (String.valueOf(cause.getMessage()).contains(UNKNOWN_SCOPE)
                  ? " (" + UNKNOWN_SCOPE + ")"
                  : ""),
          cause);
    }
  }

  /** A token, and the request by which the SDK got it. */
  private record Grant(TokenRequestContext request, AccessToken token) {}

  private final URI endpoint;
  private final @Nullable String key;
  private final @Nullable TokenCredential entra;
  private final @Nullable String database;
  private volatile @Nullable Grant lastGrant;

  private Credentials(
      String endpoint,
      @Nullable String key,
      @Nullable TokenCredential entra,
      @Nullable String database) {
    this.database = database;
    this.endpoint = parseEndpoint(endpoint.strip());
    this.key = key;
    this.entra = entra;
    if (isPlainHttp() && !isLoopback() && !isEmulator()) {
      throw invalid("The endpoint must begin with https://, unless it is on this machine");
    }
  }

  static Credentials ofConnectionString(String text) {
    Map<String, String> parts = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    int unknown = 0;
    List<String> given = Splitter.on(';').trimResults().omitEmptyStrings().splitToList(text);
    for (int i = given.size() - 1; i >= 0; i--) {
      List<String> pair = Splitter.on('=').limit(2).trimResults().splitToList(given.get(i));
      if (pair.size() < 2 || PARTS.stream().noneMatch(pair.get(0)::equalsIgnoreCase)) {
        unknown = i + 1;
      } else if (parts.put(pair.get(0), pair.get(1)) != null) {
        throw invalid("The connection string gives one of its parts twice");
      }
    }
    String endpoint = part(parts, "AccountEndpoint");
    String key = part(parts, "AccountKey");
    if (unknown > 0) {
      throw invalid(
          "Part %s of the connection string is none of %s, and would have no effect. Remove it"
              .formatted(unknown, String.join(", ", PARTS)));
    }
    return new Credentials(endpoint, validKey(key), null, parts.get("Database"));
  }

  private static String part(Map<String, String> parts, String name) {
    String value = parts.get(name);
    if (value == null || value.isBlank()) {
      throw invalid(
          "The connection string has no "
              + name
              + ". Its form, without quotes, is"
              + " AccountEndpoint=https://NAME.documents.azure.com:443/;AccountKey=KEY;");
    }
    return value;
  }

  static Credentials ofKey(String endpoint, String key) {
    return new Credentials(endpoint, validKey(key), null, null);
  }

  private static String validKey(String key) {
    String stripped = key.strip();
    try {
      if (Base64.getDecoder().decode(stripped).length == 0) {
        throw invalid("The account key is empty");
      }
    } catch (IllegalArgumentException e) {
      throw invalid("The account key is not Base64 text. Copy it again, without quotes");
    }
    return stripped;
  }

  static Credentials ofEntra(String endpoint, TokenCredential credential) {
    return new Credentials(endpoint, null, requireNonNull(credential), null);
  }

  private Mono<AccessToken> token(TokenRequestContext request) {
    return Mono.defer(() -> requireNonNull(entra).getToken(request))
        .doOnNext(token -> lastGrant = new Grant(request, token))
        .onErrorMap(NoToken::new);
  }

  /** The database that the connection string names, or null. */
  @Nullable String database() {
    return database;
  }

  private static URI parseEndpoint(String text) {
    var invalid = invalid("The endpoint is not an address like https://NAME.documents.azure.com");
    try {
      URI uri = new URI(text);
      String scheme = String.valueOf(uri.getScheme()).toLowerCase(Locale.ROOT);
      if (uri.getHost() == null
          || uri.getRawUserInfo() != null
          || uri.getRawPath().length() > 1
          || !(scheme.equals("https") || scheme.equals("http"))) {
        throw invalid;
      }
      return new URI(scheme, null, uri.getHost(), uri.getPort(), "/", null, null);
    } catch (URISyntaxException e) {
      throw invalid;
    }
  }

  /** The address, which ends in a slash and holds no secret. */
  URI endpoint() {
    return endpoint;
  }

  /** The account's name as the Azure CLI takes it, or a placeholder for a local server. */
  String accountName() {
    int dot = endpoint.getHost().indexOf(".documents.");
    return dot < 0 ? "ACCOUNT" : endpoint.getHost().substring(0, dot);
  }

  boolean usesEntra() {
    return entra != null;
  }

  boolean isEmulator() {
    return key != null
        && Hashing.sha256().hashString(key, UTF_8).toString().equals(EMULATOR_KEY_SHA256);
  }

  private boolean isPlainHttp() {
    return endpoint.getScheme().equals("http");
  }

  private boolean isLoopback() {
    String host = endpoint.getHost();
    return host.equalsIgnoreCase("localhost")
        || (InetAddresses.isUriInetAddress(host)
            && InetAddresses.forUriString(host).isLoopbackAddress());
  }

  /** Points a builder at this account. */
  void applyTo(CosmosClientBuilder builder) {
    String variable = HTTP_SWITCH.replace('.', '_');
    if (isPlainHttp()
        && !Boolean.parseBoolean(System.getProperty(HTTP_SWITCH, System.getenv(variable)))) {
      throw invalid(
          "The Cosmos DB SDK reaches %s only if Java starts with -D%s=true, or with %s=true in its environment"
              .formatted(endpoint, HTTP_SWITCH, variable));
    }
    builder.endpoint(endpoint.toString());
    if (entra != null) {
      builder.credential((TokenCredential) this::token);
    } else {
      builder.key(key);
    }
  }

  /**
   * The {@code authorization} header for a read at {@code date}, once the SDK has made a request.
   */
  Mono<String> authorizeRead(String type, String link, String date) {
    if (entra != null) {
      Grant grant = requireNonNull(lastGrant);
      return (grant.token().isExpired() ? token(grant.request()) : Mono.just(grant.token()))
          .map(token -> authorization("aad", token.getToken()));
    }
    String signed = "get\n" + type + "\n" + link + "\n" + date.toLowerCase(Locale.ROOT) + "\n\n";
    byte[] mac =
        Hashing.hmacSha256(Base64.getDecoder().decode(key)).hashString(signed, UTF_8).asBytes();
    return Mono.just(authorization("master", Base64.getEncoder().encodeToString(mac)));
  }

  private static String authorization(String type, String signature) {
    return URLEncoder.encode("type=" + type + "&ver=1.0&sig=" + signature, UTF_8);
  }

  private static DatabaseException invalid(String message) {
    return new DatabaseException(Reason.INVALID_CONFIGURATION, message);
  }
}
