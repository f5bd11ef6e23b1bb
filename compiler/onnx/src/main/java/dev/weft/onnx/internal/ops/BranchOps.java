package dev.weft.onnx.internal.ops;

import dev.weft.error.InvalidInputException;
import dev.weft.error.UnsupportedModelException;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.Branches;
import dev.weft.internal.graph.Draft;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.lower.Call;
import dev.weft.onnx.internal.lower.ModelValue;
import dev.weft.onnx.internal.lower.NotStaticException;
import dev.weft.onnx.internal.lower.OperatorTable;
import dev.weft.onnx.internal.model.OnnxGraph;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** {@code If}. A condition that is known picks its branch at compile time, and any other leaves both in the graph. */
final class BranchOps {
    private static final String THEN = "then_branch";
    private static final String ELSE = "else_branch";

    private final Call call;
    private final GraphBuilder b;
    private final Node condition;
    private final UnsetResults unset;
    private final List<InvalidInputException> failures = new ArrayList<>();

    /** How the results leave the branches, once one of them has shown it. */
    private @Nullable List<Passage> passages;

    /** Whether a branch gave an empty sequence before the other could show what it holds. */
    private boolean cameTooEarly;

    private boolean differInRank;

    private BranchOps(Call call, Node condition, UnsetResults unset) {
        this.call = call;
        this.b = call.builder();
        this.condition = condition;
        this.unset = unset;
    }

    static void register(OperatorTable table) {
        // Only a model that has no one graph is compiled for the values of inputs, and branches may be why it has none.
        table.addValues("If", BranchOps::lower).withStaticInputs(0);
    }

    private static List<ModelValue> lower(Call call) {
        Node condition = call.condition(call.input(0));
        Optional<Boolean> outcome = call.outcome(condition);
        return outcome.isPresent()
                ? only(call, outcome.get())
                : new BranchOps(call, condition, UnsetResults.none(call)).bothOrGuessed();
    }

    private static List<ModelValue> only(Call call, boolean outcome) {
        return call.lowerBranch(call.graph(outcome ? THEN : ELSE));
    }

    /** Within a loop the outcome may change from round to round, so there a guess is no way out. */
    private List<ModelValue> bothOrGuessed() {
        try {
            return both();
        } catch (NotStaticException e) {
            if (differInRank && !b.rounds().isEmpty()) {
                return withUnsetResults().orElseThrow(() -> e);
            }
            Optional<Size> fromData = call.dataSizes().known(condition).filter(b::isSizeFromData);
            if (!differInRank || (fromData.isEmpty() && call.guesses().areNeedlessFor(e))) {
                throw e;
            }
            Size truth = fromData.orElseGet(() -> call.dataSizes().read(condition));
            return only(
                    call,
                    call.guesses()
                            .outcome(
                                    b.guards(),
                                    truth,
                                    isPlaceholder(call.graph(ELSE)),
                                    "the condition",
                                    "Give both branches one rank."));
        }
    }

    private Optional<List<ModelValue>> withUnsetResults() {
        UnsetResults found = UnsetResults.of(call, condition, List.of(call.graph(THEN), call.graph(ELSE)));
        return found.standIns().isEmpty()
                ? Optional.empty()
                : Optional.of(new BranchOps(call, condition, found).both());
    }

    /** TorchScript exports a branch that raises as one that gives a constant, of any rank. */
    private static boolean isPlaceholder(OnnxGraph branch) {
        return Lists.all(branch.nodes(), node -> node.operator().equals("Constant"));
    }

    private List<ModelValue> both() {
        Draft yes = draft(THEN);
        Draft no = draft(ELSE);
        if (passages == null) {
            throw failures.isEmpty() ? undecided() : failures.get(0);
        }
        if (cameTooEarly) {
            yes = draft(THEN);
        }
        failures.stream()
                .filter(UnsupportedModelException.class::isInstance)
                .forEach(failure ->
                        call.warn("a run that takes one of its branches will fail: " + failure.getMessage()));
        return unset.receive(Passage.receive(call, passages, Branches.of(b, condition, yes, no)));
    }

    private Draft draft(String name) {
        OnnxGraph branch = call.graph(name);
        call.require(branch.outputs().size() == call.outputCount(), "each branch must give each output");
        return b.draft(List.of(), none -> {
            try {
                return results(unset.send(branch, call.lowerBranch(branch)));
            } catch (InvalidInputException e) {
                if (NotStaticException.explains(e)) {
                    throw e;
                }
                // Exports hold branches that their sizes rule out, and only a run that takes one is at fault.
                failures.add(e);
                b.guards().fail(String.valueOf(e.getMessage()));
                return List.of();
            }
        });
    }

    private List<Node> results(List<ModelValue> values) {
        if (Lists.any(values, ModelValue.Unsure.class::isInstance)) {
            differInRank = true;
            throw undecided();
        }
        if (passages == null) {
            passages = Passage.ofAll(call, values).orElse(null);
        }
        if (passages == null) {
            cameTooEarly = true;
            return List.of();
        }
        if (!Passage.fit(call, passages, values)) {
            differInRank = true;
            throw undecided();
        }
        return Passage.send(call, passages, values);
    }

    private NotStaticException undecided() {
        return NotStaticException.of("the branches differ in rank, so the condition", condition);
    }
}
