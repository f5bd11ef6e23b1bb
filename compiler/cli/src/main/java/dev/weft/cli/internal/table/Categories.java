package dev.weft.cli.internal.table;

import dev.weft.cli.internal.text.Quantities;
import dev.weft.internal.graph.GraphSource;
import dev.weft.internal.graph.HostStep;
import dev.weft.internal.graph.HostedGraph;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Op;
import dev.weft.internal.io.csv.Row;
import java.text.Normalizer;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * The texts that a model looks up whole. Most models score one that they do not know without complaint, so a misspelt
 * category would pass unseen if it were not counted here.
 */
final class Categories {
    private final Set<String> known = new HashSet<>();
    private final Set<String> inputs = new HashSet<>();
    private final Map<Integer, Strangers> byColumn = new TreeMap<>();

    /** The cells of one column that the model does not know. */
    private static final class Strangers {
        final Row first;
        long count;
        long lastLine;

        Strangers(Row first) {
            this.first = first;
        }
    }

    Categories(GraphSource source) {
        if (source instanceof HostedGraph hosted) {
            known.addAll(hosted.vocabulary());
            inputs.addAll(hosted.textInputs().keySet());
            hosted.steps().forEach(this::leaveOutFreeText);
        }
    }

    private void leaveOutFreeText(HostStep step) {
        step.operands().forEach(inputs::remove);
        if (step.preparation().orElse(null) instanceof IrGraph graph) {
            IrGraph.ancestors(graph.roots()).stream()
                    .filter(node -> node.op() instanceof Op.Input)
                    .forEach(node -> inputs.remove(node.op(Op.Input.class).name()));
        }
    }

    boolean areIn(RowInput input) {
        return inputs.contains(input.name());
    }

    /** Returns a cell as it is written, unless only padding or the form of its accents hides that the model knows it. */
    String recognise(Row row, int column) {
        String written = row.untrimmed(column);
        if (known.contains(written)) {
            return written;
        }
        String tidy = Normalizer.normalize(row.cell(column), Normalizer.Form.NFC);
        if (tidy.isEmpty() || known.contains(tidy)) {
            return tidy;
        }
        Strangers strangers = byColumn.computeIfAbsent(column, any -> new Strangers(row));
        // The rows of a batch that is halved come again.
        if (row.line() > strangers.lastLine) {
            strangers.count++;
            strangers.lastLine = row.line();
        }
        return written;
    }

    boolean isKnown(String text) {
        return known.contains(text);
    }

    List<String> notices() {
        return byColumn.entrySet().stream()
                .map(entry -> entry.getValue().first.locate(entry.getKey()) + " is no category that the model knows"
                        + (entry.getValue().count == 1
                                ? ""
                                : ", like " + Quantities.count(entry.getValue().count - 1, "more cell") + " below it"))
                .toList();
    }
}
