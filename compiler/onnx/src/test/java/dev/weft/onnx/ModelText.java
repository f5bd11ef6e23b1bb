package dev.weft.onnx;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Writes ONNX models from statements, which line breaks or semicolons separate.
 *
 * <pre>
 * in x f32[n,3]                       an input; ? is an unnamed dimension, and f32[*] a sequence
 * const s i64[2] 0 -1                 an initialiser
 * y,z = Op(x,s) a=1 b=[1,2] c=.5 d=X  a node; d=@e refers to a function's attribute, and d=&amp;g to a graph
 * out y z
 * </pre>
 */
final class ModelText {
    static final String LOCAL_DOMAIN = "local";

    private static final List<String> TYPE_CODES =
            List.of("", "f32", "u8", "i8", "u16", "i16", "i32", "i64", "string", "bool", "f16", "f64");
    private static final Pattern TYPE = Pattern.compile("(\\w+)\\[(.*)]");
    private static final Pattern NODE = Pattern.compile("(\\S+) = (?:(\\S+)\\.)?(\\w+)\\((\\S*)\\)(.*)");

    private final int opset;
    private final Proto model = new Proto().integer(1, 10);
    private final Map<String, Proto> subgraphs = new HashMap<>();

    ModelText(int opset) {
        this.opset = opset;
        model.message(8, new Proto().integer(2, opset)).message(8, localImport());
    }

    static byte[] model(int opset, String statements) {
        return new ModelText(opset).main(statements);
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
                case "out" -> words.stream().skip(1).forEach(name -> graph.message(12, new Proto().text(1, name)));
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
        for (String value : words.subList(3, words.size())) {
            if (type.startsWith("f32")) {
                tensor.real(4, Float.parseFloat(value));
            } else {
                tensor.integer(type.startsWith("i64") ? 7 : 5, Long.parseLong(value));
            }
        }
        return tensor;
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
        Proto node = new Proto().text(4, parts.group(3)).text(7, Objects.requireNonNullElse(parts.group(2), ""));
        words(parts.group(1), ",").forEach(name -> node.text(2, name));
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
        if (!value.matches("[-\\d.,\\[\\]]+")) {
            return attribute.text(4, value).integer(20, 3);
        }
        boolean list = value.startsWith("[");
        boolean real = value.contains(".");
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
