package dev.weft.benchmarks.report;

import static dev.weft.benchmarks.report.Figures.judged;

import dev.weft.benchmarks.work.BenchmarkRow;
import dev.weft.benchmarks.work.RowGroup;
import dev.weft.benchmarks.work.Rows;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;

/** The results of language models as Markdown: a line for each file and JDK, beside llama.cpp. */
final class LanguageTables {
    private static final double DECODING = 0.9;
    private static final double PREFILL = 0.85;
    private static final double PREFILL_AGAINST_VNNI = 0.5;
    private static final double FIRST_TOKEN = 3;
    private static final double EXTRA_MEMORY = 250e6;

    private LanguageTables() {}

    static String of(Results results) {
        return of(results, Rows.of(RowGroup.LANGUAGE));
    }

    static String of(Results results, List<BenchmarkRow> rows) {
        Markdown page = new Markdown();
        double prefill = results.machine().contains(Results.VNNI) ? PREFILL_AGAINST_VNNI : PREFILL;
        page.paragraph("Machine: " + results.machine() + ".\nllama.cpp's features: "
                + results.versions().getOrDefault(Results.LLAMA_CPP, Figures.MISSING) + ".");
        page.paragraph("Tokens a second, as Weft's / llama.cpp's = their ratio. The targets are " + DECODING
                + " for decoding and " + prefill + " for prefill.");
        page.header(List.of("file", "JDK", "decoding", "with 2,000 cached", "prefill of 128", "prefill of 1,024"));
        lines(
                results,
                rows,
                page,
                (scores, weft) -> List.of(
                        rates(scores, weft, Metric.DECODE_RATE, DECODING),
                        rates(scores, weft, Metric.LATE_DECODE_RATE, DECODING),
                        rates(scores, weft, Metric.SHORT_PREFILL_RATE, prefill),
                        rates(scores, weft, Metric.LONG_PREFILL_RATE, prefill)));
        page.header(List.of(
                "file",
                "JDK",
                "start to first token",
                "llama.cpp's",
                "multiple, at most 3",
                "peak memory",
                "file and cache",
                "excess, at most 250 MB"));
        lines(results, rows, page, LanguageTables::costs);
        return page.toString();
    }

    private static void lines(
            Results results, List<BenchmarkRow> rows, Markdown page, BiFunction<Scores, String, List<String>> figures) {
        for (BenchmarkRow row : rows) {
            Scores scores = results.of(row.id());
            for (String weft : scores.wefts()) {
                List<String> cells = new ArrayList<>(List.of(row.title(), weft.substring(Results.WEFT.length())));
                cells.addAll(figures.apply(scores, weft));
                page.line(cells);
            }
        }
    }

    private static String rates(Scores scores, String weft, Metric metric, double target) {
        double own = scores.median(weft, metric);
        double peer = scores.median(Results.LLAMA_CPP, metric);
        return Figures.number(own) + " / " + Figures.number(peer) + " = "
                + judged(Figures.ratio(own / peer), own / peer >= target);
    }

    private static List<String> costs(Scores scores, String weft) {
        double first = scores.median(weft, Metric.FIRST_RESULT_NANOS)
                / scores.median(Results.LLAMA_CPP, Metric.FIRST_RESULT_NANOS);
        double peak = scores.median(weft, Metric.PEAK_RESIDENT_BYTES);
        double held = scores.median(weft, Metric.FILE_BYTES) + scores.median(weft, Metric.CACHE_BYTES);
        return List.of(
                Figures.time(scores, weft, Metric.FIRST_RESULT_NANOS),
                Figures.time(scores, Results.LLAMA_CPP, Metric.FIRST_RESULT_NANOS),
                judged(Figures.number(first), first <= FIRST_TOKEN),
                Figures.bytes(peak),
                Figures.bytes(held),
                judged(Figures.bytes(peak - held), peak - held <= EXTRA_MEMORY));
    }
}
