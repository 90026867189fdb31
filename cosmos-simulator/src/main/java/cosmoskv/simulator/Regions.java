package cosmoskv.simulator;

import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;

/**
 * The account's listeners on loopback: its own and, where it has several regions, one for each. The
 * SDK tells regions apart by address, and pins a client to a region that shares the account's.
 */
final class Regions {
  private static final int BACKLOG = 1024;

  private final ExecutorService workers = Executors.newCachedThreadPool();
  private final List<HttpServer> servers = new ArrayList<>();
  private final Function<Boolean, HttpHandler> handlers;
  private boolean closed;

  /** Takes the handler of a listener, by whether it serves the first region. */
  Regions(Function<Boolean, HttpHandler> handlers) {
    this.handlers = handlers;
  }

  /** Starts the next listener on a port, or with 0 on a free one. */
  synchronized void open(int port) {
    if (closed) {
      throw new IllegalStateException("The simulator is closed");
    }
    try {
      InetAddress loopback = InetAddress.getByAddress(new byte[] {127, 0, 0, 1});
      HttpServer server = HttpServer.create(new InetSocketAddress(loopback, port), BACKLOG);
      server.createContext("/", handlers.apply(servers.size() <= 1));
      server.setExecutor(workers);
      server.start();
      servers.add(server);
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot listen on port " + port + ": " + e.getMessage(), e);
    }
  }

  /** The account's own address, which leads to the first region. */
  String endpoint() {
    return address(0);
  }

  /** The address of a region, numbered from 0, of so many. It listens from now on. */
  String endpoint(int region, int regions) {
    return address(regions == 1 ? 0 : region + 1);
  }

  private synchronized String address(int listener) {
    while (servers.size() <= listener) {
      open(0);
    }
    return "http://127.0.0.1:" + servers.get(listener).getAddress().getPort() + "/";
  }

  static String name(int region) {
    return region == 0 ? "Loopback" : "Loopback " + (region + 1);
  }

  synchronized void close() {
    closed = true;
    servers.forEach(server -> server.stop(0));
    workers.shutdownNow();
  }
}
