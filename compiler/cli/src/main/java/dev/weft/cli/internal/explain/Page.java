package dev.weft.cli.internal.explain;

import dev.weft.cli.internal.text.Quantities;
import dev.weft.internal.schedule.Refusal;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** An explanation as one page with no script and nothing to fetch: the drawing, and beside it the chosen launch. */
public final class Page {
    private static final int OPERATIONS_WIDTH = 44;

    private final String title;
    private final Explanation explanation;
    private final List<Repeat> repeats;

    /** For each launch, the number of the one that is drawn in its place. */
    private final List<Integer> drawnAs = new ArrayList<>();

    public Page(String title, Explanation explanation) {
        this.title = title;
        this.explanation = explanation;
        this.repeats = Repeat.fold(explanation.launches().stream()
                .map(launch -> launch.kernelName() + launch.resultTypes())
                .toList());
        for (Repeat repeat : repeats) {
            IntStream.range(0, repeat.span()).forEach(i -> drawnAs.add(repeat.start() + i % repeat.length() + 1));
        }
    }

    public String html() throws IOException {
        List<LaunchSummary> launches = explanation.launches();
        Markup highlights = new Markup();
        Markup details = new Markup();
        for (Repeat repeat : repeats) {
            for (LaunchSummary launch : launches.subList(repeat.start(), repeat.start() + repeat.length())) {
                highlights.add("  body:has(#launch-%1$s:target) #box-%1$s { --outline: 3; }", launch.number());
                describe(launch, repeat, details);
            }
        }
        return new Markup()
                .add(
                        template(),
                        title,
                        highlights,
                        title,
                        explanation.summary(),
                        Drawing.of(launches, repeats),
                        details,
                        overview())
                .toString();
    }

    private void describe(LaunchSummary launch, Repeat repeat, Markup html) {
        html.add("<section id='launch-%s' class='%s'>", launch.number(), launch.shape())
                .add("<a class='back' href='#overview'>All kernels</a><h2>%s</h2>", launch.heading())
                .add("<p>This %s kernel takes %s a launch.", launch.shape(), launch.cost());
        if (!launch.nesting().bodies().isEmpty()) {
            html.add("It is within: %s.", String.join(", ", launch.nesting().bodies()));
        }
        if (repeat.times() > 1) {
            html.add("It stands for %s launches, %s apart.", repeat.times(), repeat.length());
        }
        html.add("</p><h3>Fused operations</h3><p><code>%s</code></p>", String.join(" ", launch.operationNames()))
                .add("<h3>Buffers</h3><table>");
        launch.reads().forEach(operand -> describe("reads", operand, launch, html));
        launch.writes().forEach(operand -> describe("writes", operand, launch, html));
        html.add("</table><h3>Why its neighbours are separate</h3><ul>%s</ul>", refusals(launch))
                .add(
                        "<h3>%s</h3><pre>%s</pre></section>",
                        launch.source().fileName(), launch.source().text());
    }

    private void describe(String verb, LaunchSummary.Operand operand, LaunchSummary launch, Markup html) {
        Markup what = operand.role() == LaunchSummary.Role.TEMPORARY
                ? resultOf(operand, launch)
                : new Markup().add("%s <code>%s</code>", operand.roleName(), operand.name());
        html.add("<tr><td>%s</td><td>%s</td><td><code>%s</code></td></tr>", verb, what, operand.storedType());
    }

    private Markup refusals(LaunchSummary launch) {
        Markup items = new Markup();
        for (LaunchSummary.Operand operand :
                Stream.concat(launch.reads().stream(), launch.writes().stream()).toList()) {
            Refusal refusal = operand.refusal();
            if (refusal != null) {
                items.add("<li>%s is stored because %s.</li>", resultOf(operand, launch), refusal.reason());
            }
        }
        return items.toString().isEmpty() ? items.add("<li>No fusion was refused here.</li>") : items;
    }

    private Markup resultOf(LaunchSummary.Operand operand, LaunchSummary launch) {
        int producer = operand.producer();
        return producer == launch.number()
                ? new Markup().add("its result")
                : new Markup().add("the result of <a href='#launch-%s'>#%s</a>", drawnAs.get(producer - 1), producer);
    }

    private Markup overview() {
        Map<String, List<LaunchSummary>> byKernel = explanation.launches().stream()
                .collect(Collectors.groupingBy(LaunchSummary::kernelName, LinkedHashMap::new, Collectors.toList()));
        long mostFlops = byKernel.values().stream()
                .mapToLong(launches -> LaunchSummary.totalCost(launches).flops())
                .reduce(1, Math::max);
        Markup rows = new Markup();
        for (List<LaunchSummary> launches : byKernel.values()) {
            LaunchSummary first = launches.get(0);
            Cost cost = LaunchSummary.totalCost(launches);
            rows.add("<tr class='%s'><td><a href='#launch-%s'>%s</a>", first.shape(), first.number(), first.heading())
                    .add("<br><code>%s</code></td>", first.operationsWithin(OPERATIONS_WIDTH))
                    .add(
                            "<td>%s</td><td>%s</td><td>%s<div class='share' style='width: %s%%'></div></td></tr>",
                            launches.size(),
                            Quantities.scaled(cost.bytes(), "B"),
                            Quantities.scaled(cost.flops(), "FLOP"),
                            Quantities.fixed(100 * (double) cost.flops() / (double) mostFlops, 1));
        }
        return rows;
    }

    private static String template() throws IOException {
        try (InputStream in = Objects.requireNonNull(Page.class.getResourceAsStream("page.html"))) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        }
    }
}
