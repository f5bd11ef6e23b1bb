package dev.weft.onnx.internal;

import dev.weft.array.NdArray;
import dev.weft.error.BadRequestException;
import dev.weft.error.InvalidInputException;
import dev.weft.error.UnsupportedModelException;
import dev.weft.internal.graph.BroadcastRule;
import dev.weft.internal.graph.Control;
import dev.weft.internal.graph.GraphTemplate;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.TemplateRecipe;
import dev.weft.internal.graph.TensorType;
import dev.weft.internal.plan.Signature;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.lower.NotStaticException;
import dev.weft.onnx.internal.model.ModelFailures;
import dev.weft.onnx.internal.model.ModelLimits;
import dev.weft.onnx.internal.model.OnnxGraph;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Lowers a model for the runs that no graph made ahead of them serves: those whose sizes or small inputs decide a
 * rank or an axis, and those that break what the usual graph assumes. All graphs share the weights.
 */
final class OnnxTemplate implements TemplateRecipe.Source {
    private final OnnxGraph graph;

    /** The inputs that decide something if a run gives them. */
    private final Set<String> deciding;

    /** What a run has found of the sizes from data that decide ranks. */
    private final Map<Size, Long> learnt;

    OnnxTemplate(OnnxGraph graph) {
        this(graph, DecidingInputs.of(graph), Map.of());
    }

    private OnnxTemplate(OnnxGraph graph, Set<String> deciding, Map<Size, Long> learnt) {
        this.learnt = learnt;
        this.graph = graph;
        this.deciding = deciding;
    }

    /** Returns the fallback of a model that has a usual graph, which proves that no required input decides anything. */
    static OnnxTemplate fallback(OnnxGraph graph) {
        Set<String> deciding = new LinkedHashSet<>(ModelInputs.optional(graph).keySet());
        if (!deciding.isEmpty()) {
            deciding.retainAll(DecidingInputs.of(graph));
        }
        return new OnnxTemplate(graph, deciding, Map.of());
    }

    /**
     * Lowers a model for its usual runs: one name is one size, no dynamic size stretches, and no optional input is
     * given. If there can be others, the graph has a fallback for them.
     *
     * @throws UnsupportedModelException caused by a {@link NotStaticException} if only a run can decide the graph
     */
    static IrGraph lowerUsual(OnnxGraph graph) {
        boolean dynamic = !graph.inputs().values().stream().allMatch(TensorType::isStatic);
        try {
            IrGraph usual = GraphLowering.lowerAhead(graph, Map.of(), BroadcastRule.DECLARED);
            boolean hasOtherRuns = dynamic
                    || !ModelInputs.optional(graph).isEmpty()
                    || usual.anyNode(node -> node.op() instanceof Control);
            return hasOtherRuns ? usual.withFallback(fallback(graph)) : usual;
        } catch (InvalidInputException e) {
            if (dynamic && ModelFailures.isMisfit(e) && hasUnusualRuns(graph)) {
                throw new UnsupportedModelException(
                        "the model has no usual run",
                        List.of(),
                        NotStaticException.ofSizes(String.valueOf(e.getMessage())));
            }
            throw e;
        }
    }

    /** Sizes such as n and n + 1 are never equal, but one may be 1, or the two n may differ. */
    private static boolean hasUnusualRuns(OnnxGraph graph) {
        try {
            GraphLowering.lowerAhead(ModelInputs.unrelated(graph), Map.of(), BroadcastRule.OPEN);
            return true;
        } catch (InvalidInputException e) {
            return NotStaticException.explains(e);
        }
    }

    @Override
    public Map<String, TensorType> inputTypes() {
        return ModelInputs.required(graph);
    }

    @Override
    public Map<String, TensorType> optionalInputTypes() {
        return ModelInputs.optional(graph);
    }

    @Override
    public List<String> outputNames() {
        return graph.outputs().stream().distinct().toList();
    }

    @Override
    public Set<String> decidingInputs() {
        Set<String> given = new LinkedHashSet<>(deciding);
        given.removeIf(graph.initialisers()::containsKey);
        return given;
    }

    @Override
    public GraphTemplate accepting(Map<String, NdArray> inputs) {
        return new OnnxTemplate(ModelInputs.forRun(graph, inputs), deciding, learnt);
    }

    @Override
    public GraphTemplate knowing(Map<Size, Long> sizes) {
        return new OnnxTemplate(graph, deciding, sizes);
    }

    /** Sizes stay dynamic if they can. Constant ones assume nothing, so they have the last word on whether a run is valid. */
    @Override
    public IrGraph specialise(Map<String, NdArray> values, Map<String, Long> dimensions) {
        Map<String, NdArray> fixed = decidingValues(values);
        try {
            IrGraph dynamic = GraphLowering.lowerLikeRun(graph, fixed, dimensions, learnt);
            dynamic.guardsAtStart().forEach(guard -> guard.check(Signature.lookup(dimensions)));
            return dynamic;
        } catch (InvalidInputException e) {
            if (!ModelFailures.isMisfit(e)) {
                throw e;
            }
            return atSizes(fixed, dimensions);
        }
    }

    private IrGraph atSizes(Map<String, NdArray> fixed, Map<String, Long> dimensions) {
        try {
            return GraphLowering.lowerAtSizes(graph, fixed, dimensions, learnt);
        } catch (InvalidInputException e) {
            throw ModelFailures.isMisfit(e) ? new BadRequestException(String.valueOf(e.getMessage()), e) : e;
        }
    }

    @Override
    public IrGraph specialiseForCall(Map<String, TensorType> arguments, Map<String, NdArray> values) {
        OnnxTemplate called = new OnnxTemplate(ModelInputs.forCall(graph, arguments), deciding, learnt);
        Map<String, NdArray> fixed = called.decidingValues(values);
        // Other constants may give sizes, which the caller then has before any run.
        called.inputTypes().forEach((name, type) -> {
            NdArray value = values.get(name);
            if (value != null
                    && value.size() <= ModelLimits.STATIC_ELEMENTS
                    && TensorType.of(value).equals(type)) {
                fixed.put(name, value);
            }
        });
        try {
            return GraphLowering.lowerAhead(called.graph, fixed, BroadcastRule.OPEN);
        } catch (UnsupportedModelException e) {
            // Open broadcasts may leave a condition undecided, or a size too long an expression, where equal sizes do
            // not.
            return GraphLowering.lowerAhead(called.graph, fixed, BroadcastRule.DECLARED);
        }
    }

    @Override
    public TemplateRecipe recipe() {
        return RecipeWriter.write(graph, !deciding.equals(DecidingInputs.of(graph)));
    }

    private Map<String, NdArray> decidingValues(Map<String, NdArray> values) {
        Map<String, NdArray> fixed = new HashMap<>();
        for (String name : decidingInputs()) {
            NdArray value = values.get(name);
            TensorType type = Objects.requireNonNull(graph.inputs().get(name));
            if (value == null || value.dtype() != type.dtype() || value.rank() != type.rank()) {
                throw new BadRequestException("input '" + name + "' decides a rank or an axis, so it must be a known "
                        + type + ", but is " + (value == null ? "missing" : value.describe()));
            }
            ModelLimits.require(
                    value.size(), ModelLimits.STATIC_ELEMENTS, "elements in '" + name + "', which decides an axis");
            // The caller may go on to reuse its array.
            fixed.put(name, value.copy());
        }
        return fixed;
    }
}
