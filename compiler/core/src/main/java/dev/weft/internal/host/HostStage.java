package dev.weft.internal.host;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.error.BadRequestException;
import dev.weft.error.InsufficientMemoryException;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.backend.Backend;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.collect.NamedOutputs;
import dev.weft.internal.graph.GraphTemplate;
import dev.weft.internal.graph.HostStep;
import dev.weft.internal.graph.HostedGraph;
import dev.weft.internal.graph.TensorType;
import dev.weft.internal.io.Refusals;
import dev.weft.internal.plan.Signature;
import dev.weft.internal.run.Executables;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;

/** Surrounds the runs of a numeric graph: it turns texts into codes, runs the steps, and turns codes back into texts. */
public final class HostStage {
    private final HostedGraph graph;
    private final Map<String, TensorType> requiredInputs;
    private final Map<String, TensorType> optionalInputs;
    private final Lexicon vocabulary;
    private final List<ReadyStep> steps;

    private record ReadyStep(HostStep step, HostOperation operation, Optional<Executables> preparation) {}

    public HostStage(HostedGraph graph, Backend backend, long seed) {
        this.graph = graph;
        this.requiredInputs = graph.inputTypes();
        this.optionalInputs =
                graph.asTemplate().map(GraphTemplate::optionalInputTypes).orElse(Map.of());
        this.vocabulary = new Lexicon(graph.vocabulary());
        this.steps = Lists.map(
                graph.steps(),
                step -> new ReadyStep(
                        step,
                        HostOperation.of(step),
                        step.preparation()
                                .map(source -> new Executables(source, backend, seed, UnaryOperator.identity()))));
    }

    /** Runs the steps, and returns the inputs of the numeric graph. */
    public Map<String, NdArray> prepare(Map<String, NdArray> inputs) {
        return prepare(inputs, vocabulary.forRun());
    }

    /** Returns the outputs of a run, given what runs the numeric graph. */
    public Map<String, NdArray> run(Map<String, NdArray> inputs, UnaryOperator<Map<String, NdArray>> numeric) {
        Lexicon lexicon = vocabulary.forRun();
        Map<String, NdArray> outputs = new NamedOutputs<>(numeric.apply(prepare(inputs, lexicon)));
        graph.textOutputs().forEach(name -> outputs.computeIfPresent(name, (same, codes) -> lexicon.decode(codes)));
        return outputs;
    }

    /** Fills the outputs of a run, given what runs the numeric graph into arrays. */
    public void runInto(
            Map<String, NdArray> inputs,
            Map<String, NdArray> outputs,
            BiConsumer<Map<String, NdArray>, Map<String, NdArray>> numeric) {
        Map<String, NdArray> targets = new HashMap<>(outputs);
        for (String name : graph.textOutputs()) {
            targets.computeIfPresent(
                    name,
                    (same, target) -> NdArray.zeros(
                            DType.I64, requireText("output", name, target).shape()));
        }
        Lexicon lexicon = vocabulary.forRun();
        numeric.accept(prepare(inputs, lexicon), targets);
        outputs.forEach((name, target) -> {
            if (target.isText()) {
                Object texts = lexicon.decode(Objects.requireNonNull(targets.get(name)))
                        .data();
                System.arraycopy(texts, 0, target.data(), 0, (int) target.size());
            }
        });
    }

    public void close() {
        steps.forEach(ready -> ready.preparation().ifPresent(Executables::close));
    }

    private Map<String, NdArray> prepare(Map<String, NdArray> inputs, Lexicon lexicon) {
        try {
            Map<String, NdArray> values = encode(inputs, lexicon);
            steps.forEach(ready -> runStep(ready, values, lexicon));
            return values;
        } catch (OutOfMemoryError e) {
            throw new InsufficientMemoryException(
                    "the heap has no room for this run's text. Raise -Xmx, or run fewer rows at a time.", e);
        }
    }

    /** The inputs are checked here, since the numeric graph's messages would speak of codes and of the steps' results. */
    private Map<String, NdArray> encode(Map<String, NdArray> inputs, Lexicon lexicon) {
        Map<String, NdArray> values = new HashMap<>(inputs);
        graph.textInputs()
                .forEach((name, missing) -> values.computeIfPresent(
                        name, (same, array) -> lexicon.encode(requireText("input", name, array), missing)));
        Map<String, NdArray> required = new HashMap<>(values);
        required.keySet().removeAll(optionalInputs.keySet());
        Signature.requireInputs(requiredInputs, required);
        return values;
    }

    private static void runStep(ReadyStep ready, Map<String, NdArray> values, Lexicon lexicon) {
        HostStep step = ready.step();
        Map<String, NdArray> available =
                ready.preparation().map(graph -> runGraph(graph, values)).orElse(values);
        try {
            List<NdArray> operands = Lists.map(step.operands(), name -> operand(available, name));
            List<NdArray> results = ready.operation().apply(operands, lexicon);
            for (int i = 0; i < results.size(); i++) {
                values.put(step.results().get(i), results.get(i));
            }
        } catch (InvalidInputException e) {
            throw Refusals.locate(step.origin(), e);
        }
    }

    private static Map<String, NdArray> runGraph(Executables graph, Map<String, NdArray> inputs) {
        return graph.serve(inputs, executable -> executable.run(inputs, Map.of(), null));
    }

    private static NdArray operand(Map<String, NdArray> values, String name) {
        NdArray value = values.get(name);
        if (value == null) {
            throw new InvalidInputException("nothing gives the value '" + name + "'");
        }
        return value;
    }

    private static NdArray requireText(String role, String name, NdArray array) {
        if (!array.isText()) {
            throw new BadRequestException(role + " '" + name + "' is text, but the array holds " + array.dtype()
                    + Arrays.toString(array.shape()) + ". Make one with NdArray.of(String[], shape).");
        }
        return array;
    }
}
