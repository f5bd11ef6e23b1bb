package dev.weft.benchmarks.report;

import dev.weft.benchmarks.work.Group;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;

/** Draws each ratio as a bar from 1 on a logarithmic axis, so that a loss is as long as a win by the same factor. */
final class Chart {
    private static final int WIDTH = 800;
    private static final int LABEL_WIDTH = 290;
    private static final int OCTAVE = 75;
    private static final int OCTAVES = 3;
    private static final int LINE = 20;
    private static final int TOP = 3 * LINE;
    private static final String WIN = "#2166ac";
    private static final String LOSS = "#d6604d";

    private final StringBuilder svg = new StringBuilder();

    private Chart() {}

    static String of(Results results) {
        List<Standing> standings = Standing.of(results, List.of(Group.values())).stream()
                .filter(standing -> Double.isFinite(standing.scores().ratio()))
                .toList();
        Chart chart = new Chart();
        chart.frame(TOP + LINE * standings.size());
        for (int i = 0; i < standings.size(); i++) {
            chart.bar(standings.get(i), TOP + LINE * i);
        }
        return chart.svg + "</svg>\n";
    }

    private void frame(int bottom) {
        svg.append(String.format(
                Locale.ROOT,
                "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\""
                        + " font-family=\"sans-serif\" font-size=\"12\">\n",
                WIDTH,
                bottom + LINE));
        svg.append("<rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n");
        text(
                WIDTH / 2.0,
                LINE,
                "middle",
                "The fastest peer's time over Weft's. Right of 1, Weft is faster. Whiskers span the rounds; ticks are targets.");
        for (int octave = -OCTAVES; octave <= OCTAVES; octave++) {
            double x = x(Math.pow(2, octave));
            line(x, TOP - 4, x, bottom, octave == 0 ? "#555" : "#ddd", 1);
            text(x, TOP - 10, "middle", (octave < 0 ? "1/" : "") + (1 << Math.abs(octave)));
        }
    }

    private void bar(Standing standing, int top) {
        double ratio = standing.scores().ratio();
        DoubleSummaryStatistics rounds = standing.scores().ratioByRound();
        double middle = top + LINE / 2.0;
        double target = x(standing.row().target());
        String title = standing.row().title() + (standing.row().group() == Group.LARGE ? ", ten times" : "");
        text(LABEL_WIDTH - 10, middle + 4, "end", title);
        line(x(1), middle, x(ratio), middle, ratio >= 1 ? WIN : LOSS, 12);
        line(x(rounds.getMin()), middle, x(rounds.getMax()), middle, "black", 1);
        line(target, top + 1, target, top + LINE - 1, "black", 2);
        text(WIDTH - 10, middle + 4, "end", Figures.ratio(ratio));
    }

    private static double x(double ratio) {
        double octaves = Math.max(-OCTAVES, Math.min(OCTAVES, Math.log(ratio) / Math.log(2)));
        return LABEL_WIDTH + OCTAVE * (OCTAVES + octaves);
    }

    private void line(double x1, double y1, double x2, double y2, String colour, int width) {
        svg.append(String.format(
                Locale.ROOT,
                "<path d=\"M%.1f %.1fL%.1f %.1f\" stroke=\"%s\" stroke-width=\"%d\"/>\n",
                x1,
                y1,
                x2,
                y2,
                colour,
                width));
    }

    private void text(double x, double y, String anchor, String words) {
        svg.append(String.format(
                Locale.ROOT, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\">%s</text>\n", x, y, anchor, words));
    }
}
