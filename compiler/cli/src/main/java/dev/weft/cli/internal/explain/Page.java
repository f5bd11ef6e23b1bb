package dev.weft.cli.internal.explain;

import dev.weft.cli.internal.text.Quantities;
import dev.weft.internal.schedule.Refusal;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** An explanation as one page with no script and nothing to fetch: the drawing, and beside it the chosen launch. */
public final class Page {
    private final String title;
    private final Explanation explanation;

    public Page(String title, Explanation explanation) {
        this.title = title;
        this.explanation = explanation;
    }

    public String html() throws IOException {
        List<Launch> launches = explanation.launches();
        List<Repeat> repeats = Repeat.fold(launches.stream()
                .map(launch -> launch.kernelName() + launch.resultTypes())
                .toList());
        Markup details = new Markup();
        for (Repeat repeat : repeats) {
            launches.subList(repeat.start(), repeat.start() + repeat.length())
                    .forEach(launch -> describe(launch, repeat, details));
        }
        return new Markup()
                .add(
                        template(),
                        title,
                        title,
                        explanation.summary(),
                        Drawing.of(launches, repeats),
                        details,
                        overview())
                .toString();
    }

    private static void describe(Launch launch, Repeat repeat, Markup html) {
        html.add("<section id='launch-%s'><a class='back' href='#overview'>All kernels</a>", launch.number())
                .add("<h2>#%s %s</h2>", launch.number(), launch.kernelName())
                .add("<p>A %s kernel: %s a launch.</p>", launch.shape(), launch.cost());
        if (repeat.times() > 1) {
            html.add("<p>It stands for %s launches, %s apart.</p>", repeat.times(), repeat.length());
        }
        html.add("<h3>Fused operations</h3><p><code>%s</code></p>", String.join(" ", launch.operations()))
                .add("<h3>Buffers</h3><table>");
        launch.reads().forEach(operand -> describe("reads", operand, html));
        launch.writes().forEach(operand -> describe("writes", operand, html));
        html.add("</table><h3>Why its neighbours are separate</h3><ul>");
        List<Launch.Operand> operands =
                Stream.concat(launch.reads().stream(), launch.writes().stream()).toList();
        for (Launch.Operand operand : operands) {
            Refusal refusal = operand.refusal();
            if (refusal != null) {
                html.add("<li>The result <code>%s</code> is stored because %s.</li>", operand.name(), refusal.reason());
            }
        }
        if (operands.stream().allMatch(operand -> operand.refusal() == null)) {
            html.add("<li>No fusion was refused here.</li>");
        }
        html.add(
                "</ul><h3>%s</h3><pre>%s</pre></section>",
                launch.source().fileName(), launch.source().text());
    }

    private static void describe(String verb, Launch.Operand operand, Markup html) {
        html.add(
                "<tr><td>%s</td><td>%s <code>%s</code></td><td><code>%s</code></td></tr>",
                verb, operand.roleName(), operand.name(), operand.type());
    }

    private Markup overview() {
        Map<String, List<Launch>> byKernel = explanation.launches().stream()
                .collect(Collectors.groupingBy(Launch::kernelName, LinkedHashMap::new, Collectors.toList()));
        long flops = explanation.cost().flops();
        Markup rows = new Markup();
        byKernel.forEach((name, launches) -> {
            Cost cost = launches.stream().map(Launch::cost).reduce(Cost.NONE, Cost::plus);
            rows.add(
                    "<tr class='%s'><td><a href='#launch-%s'>%s</a></td><td>%s</td><td>%s</td><td>%s</td>"
                            + "<td><meter value='%s' max='%s'></meter></td></tr>",
                    launches.get(0).shape(),
                    launches.get(0).number(),
                    name,
                    launches.size(),
                    Quantities.scaled(cost.bytes(), "B"),
                    Quantities.scaled(cost.flops(), "FLOP"),
                    cost.flops(),
                    flops);
        });
        return rows;
    }

    private static String template() throws IOException {
        try (InputStream in = Objects.requireNonNull(Page.class.getResourceAsStream("page.html"))) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        }
    }
}
