package dev.weft.cli.internal;

import dev.weft.Device;
import dev.weft.cli.internal.text.JsonReport;
import dev.weft.cli.internal.text.Quantities;
import dev.weft.cli.internal.text.Table;
import dev.weft.text.Reranker;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "rerank", description = "Score how well texts answer a query, and list them with the best first.")
final class RerankCommand extends TextsCommand {
    @Parameters(index = "1", paramLabel = "QUERY", description = "What the texts should answer.")
    private String query = "";

    @Parameters(index = "2..*", paramLabel = "TEXT", description = TEXTS_HELP)
    private List<String> arguments = new ArrayList<>();

    @Option(names = "--json", description = "Print an array with the index, score and text of each.")
    private boolean json;

    @Override
    int run(Device device, PrintWriter out) throws IOException {
        List<String> texts = texts(arguments);
        List<Reranker.Result> results;
        try (Reranker reranker = Reranker.load(model, device)) {
            results = withProgress(texts, chunk -> reranker.scoreWithCounts(query, chunk));
            noticeCuts(results.stream().map(Reranker.Result::tokens).toList(), reranker.maxTokens());
        }
        List<Integer> bestFirst = IntStream.range(0, texts.size())
                .boxed()
                .sorted(Comparator.comparingDouble(index -> -results.get(index).score()))
                .toList();
        if (json) {
            out.println(JsonReport.print(bestFirst.stream()
                    .map(index -> describe(index, results.get(index)))
                    .toList()));
        } else {
            Table table = new Table("rrl").row("score", "number", "text");
            for (int index : bestFirst) {
                table.row(Quantities.fixed(results.get(index).score(), 4), index + 1, oneLine(texts.get(index)));
            }
            table.print(out);
        }
        return ExitCode.OK;
    }

    private static JsonReport describe(int index, Reranker.Result result) {
        return new JsonReport()
                .with("index", index)
                .with("score", result.score())
                .with("text", result.text())
                .with("truncated", result.tokens().truncated());
    }
}
