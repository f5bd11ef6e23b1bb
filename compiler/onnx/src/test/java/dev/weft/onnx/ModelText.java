package dev.weft.onnx;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Writes ONNX models from statements, which line breaks or semicolons separate.
 *
 * <pre>
 * in x f32[n,3]                       an input; ? is an unnamed dimension, and f32[*] a sequence
 * const s i64[2] 0 -1                 an initialiser
 * drawn w i8[4,6] -100 100            one with seeded random values between these
 * y,z = Op(x,s) a=1 b=[1,2] c=.5 d=X  a node; d=@e refers to a function's attribute, and d=&amp;g to a graph
 * y = ms.Op(x)                        a node of the domain com.microsoft
 * out y z:f32                         with the type, where ONNX Runtime cannot infer it
 * &amp;g statements                   a line of its own that defines a subgraph
 * </pre>
 *
 * <p>An attribute may also be {@code 'a␣text'} or {@code {a¦list¦of␣texts}}.
 */
final class ModelText {
    static final String LOCAL_DOMAIN = "local";

    private static final List<String> TYPE_CODES = List.of(
            "", "f32", "u8", "i8", "u16", "i16", "i32", "i64", "string", "bool", "f16", "f64", "u32", "u64", "c64",
            "c128", "bf16", "f8", "", "", "", "u4", "i4");
    private static final Pattern TYPE = Pattern.compile("(\\w+)\\[(.*)]");
    private static final Pattern SUBGRAPH = Pattern.compile("(?m)^&(\\w+) (.*)$");
    private static final Pattern NODE = Pattern.compile("(\\S+) = (?:(\\S+)\\.)?(\\w+)\\((\\S*)\\)(.*)");

    private final int opset;
    private final Proto model = new Proto().integer(1, 10);
    private final Map<String, Proto> subgraphs = new HashMap<>();

    ModelText(int opset) {
        this.opset = opset;
        model.message(8, new Proto().integer(2, opset)).message(8, localImport());
        model.message(8, new Proto().text(1, "ai.onnx.ml").integer(2, 4));
    }

    static byte[] model(int opset, String statements) {
        ModelText model = new ModelText(opset);
        Matcher subgraphs = SUBGRAPH.matcher(statements);
        return model.main(subgraphs.replaceAll(line -> {
            model.subgraph(line.group(1), line.group(2));
            return "";
        }));
    }

    ModelText subgraph(String name, String statements) {
        subgraphs.put(name, graph(statements));
        return this;
    }

    /** Defines a function from x to y. Its attributes are written as a node's, and give the defaults. */
    ModelText function(String name, String attributes, String statements) {
        Proto function =
                new Proto().text(1, name).text(10, LOCAL_DOMAIN).text(4, "x").text(5, "y");
        words(attributes, " ").forEach(attribute -> function.message(11, attribute(attribute)));
        words(statements, "[;\n]").forEach(statement -> function.message(7, node(statement)));
        model.message(25, function.message(9, new Proto().integer(2, opset)).message(9, localImport()));
        return this;
    }

    byte[] main(String statements) {
        return main(graph(statements));
    }

    byte[] main(Proto graph) {
        return model.message(7, graph).toBytes();
    }

    Proto graph(String statements) {
        Proto graph = new Proto().text(2, "graph");
        for (String statement : words(statements, "[;\n]")) {
            List<String> words = words(statement, " ");
            switch (words.get(0)) {
                case "in" -> graph.message(11, input(words.get(1), words.get(2)));
                case "const" -> graph.message(5, initialiser(words));
                case "drawn" -> graph.message(5, drawn(words));
                case "out" -> words.stream().skip(1).forEach(name -> graph.message(12, output(name)));
                default -> graph.message(1, node(statement));
            }
        }
        return graph;
    }

    /** Returns a tensor of a type such as {@code f32[2,3]}, without data. */
    static Proto tensor(String name, String type) {
        Matcher parts = match(TYPE, type);
        Proto tensor = new Proto();
        words(parts.group(2), ",").forEach(dim -> tensor.integer(1, Long.parseLong(dim)));
        return tensor.integer(2, TYPE_CODES.indexOf(parts.group(1))).text(8, name);
    }

    private static Proto initialiser(List<String> words) {
        String type = words.get(2);
        Proto tensor = tensor(words.get(1), type);
        if (type.startsWith("string")) {
            words.stream().skip(3).forEach(text -> tensor.text(6, text));
            return tensor;
        }
        if (type.matches("[iu]4\\[.*")) {
            for (int i = 3; i < words.size(); i += 2) {
                int high = i + 1 < words.size() ? Integer.parseInt(words.get(i + 1)) : 0;
                tensor.integer(5, (Integer.parseInt(words.get(i)) & 0xf) | ((high & 0xf) << 4));
            }
            return tensor;
        }
        for (String value : words.subList(3, words.size())) {
            if (type.startsWith("f32")) {
                tensor.real(4, Float.parseFloat(value));
            } else if (type.startsWith("f16")) {
                tensor.integer(
                        5,
                        Short.toUnsignedInt(((short[]) NdArray.scalar(DType.F16, Double.parseDouble(value))
                                        .data())
                                [0]));
            } else {
                tensor.integer(type.startsWith("i64") ? 7 : 5, Long.parseLong(value));
            }
        }
        return tensor;
    }

    private static Proto drawn(List<String> words) {
        String type = words.get(2);
        long count = words(match(TYPE, type).group(2), ",").stream()
                .mapToLong(Long::parseLong)
                .reduce(1, (a, b) -> a * b);
        double least = Double.parseDouble(words.get(3));
        double greatest = Double.parseDouble(words.get(4));
        SplittableRandom random = new SplittableRandom(words.get(1).hashCode());
        Stream<?> values = type.startsWith("f")
                ? random.doubles(count, least, greatest).boxed()
                : random.longs(count, (long) least, (long) greatest + 1).boxed();
        return initialiser(Stream.concat(words.stream().limit(3), values.map(Object::toString))
                .toList());
    }

    private static Proto output(String declaration) {
        List<String> parts = words(declaration, ":");
        Proto output = new Proto().text(1, parts.get(0));
        return parts.size() == 1
                ? output
                : output.message(2, new Proto().message(1, new Proto().integer(1, TYPE_CODES.indexOf(parts.get(1)))));
    }

    private static Proto input(String name, String type) {
        Matcher parts = match(TYPE, type);
        if (parts.group(2).equals("*")) {
            Proto element = new Proto().message(1, new Proto().integer(1, TYPE_CODES.indexOf(parts.group(1))));
            return new Proto().text(1, name).message(2, new Proto().message(4, new Proto().message(1, element)));
        }
        Proto shape = new Proto();
        for (String dim : words(parts.group(2), ",")) {
            Proto dimension = new Proto();
            if (dim.matches("-?\\d+")) {
                dimension.integer(1, Long.parseLong(dim));
            } else if (!dim.equals("?")) {
                dimension.text(2, dim);
            }
            shape.message(1, dimension);
        }
        Proto tensorType =
                new Proto().integer(1, TYPE_CODES.indexOf(parts.group(1))).message(2, shape);
        return new Proto().text(1, name).message(2, new Proto().message(1, tensorType));
    }

    private Proto node(String statement) {
        Matcher parts = match(NODE, statement);
        String domain = Objects.requireNonNullElse(parts.group(2), "");
        Proto node = new Proto().text(4, parts.group(3)).text(7, domain.equals("ms") ? "com.microsoft" : domain);
        words(parts.group(1), ",").forEach(name -> node.text(2, name.equals("_") ? "" : name));
        words(parts.group(4), ",").forEach(name -> node.text(1, name.equals("_") ? "" : name));
        words(parts.group(5), " ").forEach(attribute -> node.message(5, attribute(attribute)));
        return node;
    }

    private Proto attribute(String assignment) {
        String value = assignment.substring(assignment.indexOf('=') + 1);
        Proto attribute = new Proto().text(1, assignment.substring(0, assignment.indexOf('=')));
        if (value.startsWith("@")) {
            return attribute.text(21, value.substring(1)).integer(20, 1);
        }
        if (value.startsWith("&")) {
            return attribute.message(6, subgraphs.get(value.substring(1))).integer(20, 5);
        }
        if (value.startsWith("{")) {
            for (String text : value.substring(1, value.length() - 1).split("¦", -1)) {
                attribute.text(9, text.replace('␣', ' '));
            }
            return attribute.integer(20, 8);
        }
        if (value.startsWith("'")) {
            return attribute
                    .text(4, value.substring(1, value.length() - 1).replace('␣', ' '))
                    .integer(20, 3);
        }
        if (value.matches("\\[(?!NaN)[A-Za-z].*")) {
            words(value, "[,\\[\\]]").forEach(text -> attribute.text(9, text));
            return attribute.integer(20, 8);
        }
        if (!value.matches("([-\\d.,\\[\\]]|NaN)++")) {
            return attribute.text(4, value).integer(20, 3);
        }
        boolean list = value.startsWith("[");
        boolean real = value.contains(".") || value.contains("NaN");
        for (String number : words(value, "[,\\[\\]]")) {
            if (real) {
                attribute.real(list ? 7 : 2, Float.parseFloat(number));
            } else {
                attribute.integer(list ? 8 : 3, Long.parseLong(number));
            }
        }
        return attribute.integer(20, (real ? 1 : 2) + (list ? 5 : 0));
    }

    private static Proto localImport() {
        return new Proto().text(1, LOCAL_DOMAIN).integer(2, 1);
    }

    private static Matcher match(Pattern pattern, String text) {
        Matcher matcher = pattern.matcher(text);
        if (!matcher.matches()) {
            throw new IllegalArgumentException(text + " does not match " + pattern);
        }
        return matcher;
    }

    private static List<String> words(String text, String separator) {
        return Pattern.compile(separator)
                .splitAsStream(text)
                .map(String::strip)
                .filter(word -> !word.isEmpty())
                .toList();
    }
}
