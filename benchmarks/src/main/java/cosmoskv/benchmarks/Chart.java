package cosmoskv.benchmarks;

import com.google.errorprone.annotations.FormatMethod;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Each workload's request units as a share of the reference protocol's, as bars. */
final class Chart {
  private static final int LEFT = 90;
  private static final int TOP = 64;
  private static final int FULL = 440;
  private static final int BAR = 11;
  private static final int ROW = 44;

  private final StringBuilder svg = new StringBuilder();

  private Chart() {}

  static String svg(Results results) {
    List<String> workloads = results.workloads(ReferenceShop.SYSTEM, "ru");
    int bottom = TOP + ROW * workloads.size();
    var chart = new Chart();
    chart.add(
        "<svg xmlns='http://www.w3.org/2000/svg' width='620' height='%d' font-family='sans-serif' font-size='12'>",
        bottom + 8);
    chart.add("<rect width='100%%' height='100%%' fill='white'/>");
    chart.add(
        "<text x='8' y='20' font-size='14' font-weight='bold'>%s, as a share of the reference protocol's</text>",
        Report.unit());
    chart.add(
        "<path d='M%d %dV%d' stroke='#888' stroke-dasharray='3'/>", LEFT + FULL, TOP - 12, bottom);
    chart.add("<text x='%d' y='46' text-anchor='middle' fill='#555'>reference</text>", LEFT + FULL);
    for (int row = 0; row < workloads.size(); row++) {
      chart.add(
          "<text x='%d' y='%d' text-anchor='end'>%s</text>",
          LEFT - 8, TOP + ROW * row + 2 * BAR, workloads.get(row));
    }
    chart.series(results, workloads, RowShop.DEFAULT, 0, "default", "#1f4e8c");
    chart.series(results, workloads, RowShop.RELAXED, 1, "relaxed", "#9db7d5");
    chart.series(results, workloads, PlainShop.SYSTEM, 2, "plain SDK", "#b5b5b5");
    chart.add("</svg>");
    return chart.svg.toString();
  }

  private void series(
      Results results,
      List<String> workloads,
      String system,
      int place,
      String name,
      String colour) {
    add(
        "<rect x='%d' y='36' width='%d' height='%d' fill='%s'/>",
        LEFT + 120 * place, BAR, BAR, colour);
    add("<text x='%d' y='46'>%s</text>", LEFT + 120 * place + BAR + 5, name);
    Map<String, Double> shares = results.ratios("ru", system, ReferenceShop.SYSTEM);
    for (int row = 0; row < workloads.size(); row++) {
      Double share = shares.get(workloads.get(row));
      if (share == null) {
        continue;
      }
      int y = TOP + ROW * row + (BAR + 1) * place;
      add(
          "<rect x='%d' y='%d' width='%.0f' height='%d' fill='%s'/>",
          LEFT, y, FULL * share, BAR, colour);
      // A label stands clear of the reference line.
      double end = share > 0.92 ? Math.max(share, 1) : share;
      add(
          "<text x='%.0f' y='%d' font-size='10'>%.0f%%</text>",
          LEFT + FULL * end + 5, y + 9, 100 * share);
    }
  }

  @FormatMethod
  private void add(String format, Object... arguments) {
    svg.append(String.format(Locale.ROOT, format, arguments)).append('\n');
  }
}
