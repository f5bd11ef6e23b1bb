package dev.weft.benchmarks.report;

import dev.weft.benchmarks.work.RowGroup;
import java.util.DoubleSummaryStatistics;
import java.util.List;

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

    private final Svg svg;

    private Chart(int bottom) {
        svg = new Svg(WIDTH, bottom + LINE);
    }

    static String of(Results results) {
        List<Standing> standings = Standing.of(results, RowGroup.values()).stream()
                .filter(standing -> standing.row().group() != RowGroup.FOREST)
                .filter(standing -> Double.isFinite(standing.scores().ratio()))
                .toList();
        int bottom = TOP + LINE * standings.size();
        Chart chart = new Chart(bottom);
        chart.frame(bottom);
        for (int i = 0; i < standings.size(); i++) {
            chart.bar(standings.get(i), TOP + LINE * i);
        }
        return chart.svg.toString();
    }

    private void frame(int bottom) {
        svg.text(
                WIDTH / 2.0,
                LINE,
                "middle",
                "The fastest peer's time over Weft's. Right of 1, Weft is faster. Whiskers span the rounds; ticks are targets.");
        for (int octave = -OCTAVES; octave <= OCTAVES; octave++) {
            double x = x(Math.pow(2, octave));
            svg.line(x, TOP - 4, x, bottom, octave == 0 ? "#555" : "#ddd", 1);
            svg.text(x, TOP - 10, "middle", (octave < 0 ? "1/" : "") + (1 << Math.abs(octave)));
        }
    }

    private void bar(Standing standing, int top) {
        double ratio = standing.scores().ratio();
        DoubleSummaryStatistics rounds = standing.scores().ratioByRound();
        double middle = top + LINE / 2.0;
        double target = x(standing.row().target());
        String title = standing.row().title() + (standing.row().group() == RowGroup.LARGE ? ", ten times" : "");
        svg.text(LABEL_WIDTH - 10, middle + 4, "end", title);
        svg.line(x(1), middle, x(ratio), middle, ratio >= 1 ? WIN : LOSS, 12);
        svg.line(x(rounds.getMin()), middle, x(rounds.getMax()), middle, "black", 1);
        svg.line(target, top + 1, target, top + LINE - 1, "black", 2);
        svg.text(WIDTH - 10, middle + 4, "end", Figures.ratio(ratio));
    }

    private static double x(double ratio) {
        double octaves = Math.max(-OCTAVES, Math.min(OCTAVES, Math.log(ratio) / Math.log(2)));
        return LABEL_WIDTH + OCTAVE * (OCTAVES + octaves);
    }
}
