package dev.weft.onnx;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.weft.Graph;
import dev.weft.Program;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.array.NdArrays;
import dev.weft.internal.reference.Interpreter;
import dev.weft.onnx.internal.check.Tolerance;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/**
 * Imports each model of {@code operators.txt} and its like once, and compares it with ONNX Runtime at several sizes. They are
 * interpreted, unless {@code -Dweft.operators.compiled=true} has them run on the CPU.
 */
class OperatorsTest {
    private static final Tolerance TOLERANCE = new Tolerance(1e-4, 1e-5);
    private static final List<Map<String, Long>> BINDINGS = List.of(
            Map.of("n", 1L, "m", 3L, "k", 4L),
            Map.of("n", 2L, "m", 4L, "k", 3L),
            Map.of("n", 7L, "m", 5L, "k", 8L),
            Map.of("n", 9L, "m", 8L, "k", 5L));

    private static final Pattern CHOICE = Pattern.compile("\\{(?:(\\w):)?([^{}]*)}");

    /** Returns the models of {@code operators.txt} by title. */
    static Map<String, byte[]> models() throws IOException {
        return models("operators.txt");
    }

    static Map<String, byte[]> models(String resource) throws IOException {
        Map<String, byte[]> models = new LinkedHashMap<>();
        try (InputStream in = OperatorsTest.class.getResourceAsStream(resource)) {
            Matcher model = Pattern.compile("(?m)^(\\d+): (.*)\n((?:.+\n)+)")
                    .matcher(new String(in.readAllBytes(), StandardCharsets.UTF_8));
            while (model.find()) {
                addVariants(models, Integer.parseInt(model.group(1)), model.group(2), model.group(3));
            }
        }
        return models;
    }

    /** Makes a model for each way to choose among {@code {a|b}}. Choices with one label, as in {@code {t:a|b}}, go together. */
    private static void addVariants(Map<String, byte[]> models, int opset, String title, String text) {
        Matcher first = CHOICE.matcher(text);
        if (!first.find()) {
            models.put(title, ModelText.model(opset, text));
            return;
        }
        String[] options = first.group(2).split("\\|", -1);
        for (int i = 0; i < options.length; i++) {
            int option = i;
            String chosen = CHOICE.matcher(text)
                    .replaceAll(choice -> choice.start() == first.start()
                                    || (first.group(1) != null && first.group(1).equals(choice.group(1)))
                            ? choice.group(2).split("\\|", -1)[option]
                            : choice.group());
            addVariants(models, opset, title + " {" + options[i] + "}", chosen);
        }
    }

    @TestFactory
    Stream<DynamicTest> agreeWithOnnxRuntime() throws IOException {
        Map<String, byte[]> models = models();
        models.putAll(models("fused-operators.txt"));
        models.putAll(models("tabular-operators.txt"));
        models.putAll(models("quantised-operators.txt"));
        models.putAll(models("block-operators.txt"));
        models.putAll(models("routine-operators.txt"));
        models.putAll(models("control.txt"));
        return models.entrySet().stream().map(model -> dynamicTest(model.getKey(), () -> check(model.getValue())));
    }

    static void check(byte[] model) throws Exception {
        Graph graph = ModelStructureTest.load(model);
        Random random = new Random(1);
        try (Oracle oracle = new Oracle(model)) {
            for (Map<String, Long> binding : BINDINGS) {
                Map<String, NdArray> inputs = new HashMap<>();
                graph.inputs()
                        .forEach((name, input) -> inputs.put(
                                name,
                                random(
                                        random,
                                        input.dtype(),
                                        input.node().type().evaluate(binding::get))));
                Map<String, NdArray> actual = run(graph, inputs);
                oracle.run(inputs)
                        .forEach((name, expected) -> assertThat(TOLERANCE.difference(actual.get(name), expected))
                                .as("%s at %s", name, binding)
                                .isEmpty());
            }
        }
    }

    private static Map<String, NdArray> run(Graph graph, Map<String, NdArray> inputs) {
        if (!Boolean.getBoolean("weft.operators.compiled")) {
            return Interpreter.run(ModelStructureTest.specialise(graph, inputs), inputs);
        }
        try (Program program = graph.compile()) {
            return program.run(inputs);
        }
    }

    static NdArray random(Random random, DType type, long... shape) {
        long count = NdArray.zeros(type, shape).size();
        return type.isFloat()
                ? NdArrays.ofDoubles(type, random.doubles(count, -2, 2).toArray(), shape)
                : NdArrays.ofLongs(
                        type, random.longs(count, type.isUnsigned() ? 0 : -5, 9).toArray(), shape);
    }
}
