package dev.weft.onnx;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/** Draws trees with every kind of test, writes them in either of ONNX's forms, and evaluates them as ONNX's text says. */
final class RandomEnsemble {
    static final int FEATURES = 3;
    static final int TARGETS = 3;

    private static final List<String> TESTS = List.of("LEQ", "LT", "GTE", "GT", "EQ", "NEQ", "MEMBER");
    private static final List<String> AGGREGATES = List.of("AVERAGE", "SUM", "MIN", "MAX");
    private static final int EQUAL = 4;
    private static final int MEMBER = 6;
    private static final int LEAF = -1;

    private static final double[] NUMBERS = {
        -1, -0.0, 0, 0.1, 0.1f, 1, 2, 3, Double.NaN, Double.NEGATIVE_INFINITY, Double.POSITIVE_INFINITY
    };

    private final class Vertex {
        int tree;
        long id;
        int test = LEAF;
        int feature = random.nextInt(FEATURES);
        final double threshold = number();
        final double[] members = DoubleStream.generate(RandomEnsemble.this::number)
                .filter(member -> !Double.isNaN(member))
                .limit(random.nextInt(5))
                .toArray();
        final boolean tracksMissing = random.nextInt(3) == 0;
        final int target = random.nextInt(TARGETS);
        final double weight = random.nextInt(64) / 8.0 - 4;
        Vertex whenTrue = this;
        Vertex whenFalse = this;

        boolean passes(double x) {
            return (Double.isNaN(x) && tracksMissing)
                    || switch (TESTS.get(test)) {
                        case "LEQ" -> x <= threshold;
                        case "LT" -> x < threshold;
                        case "GTE" -> x >= threshold;
                        case "GT" -> x > threshold;
                        case "EQ" -> x == threshold;
                        case "NEQ" -> x != threshold;
                        default -> DoubleStream.of(members).anyMatch(member -> member == x);
                    };
        }
    }

    private final Random random;
    private final boolean isNewForm;
    private final int aggregate;
    private final List<Vertex> roots = new ArrayList<>();
    private final List<Vertex> vertices = new ArrayList<>();

    RandomEnsemble(Random random, boolean isNewForm) {
        this.random = random;
        this.isNewForm = isNewForm;
        this.aggregate = random.nextInt(AGGREGATES.size());
        for (int count = 1 + random.nextInt(6); roots.size() < count; ) {
            roots.add(grow(5, isNewForm));
        }
        // A tree's first node is its root. Otherwise neither the order nor the ids mean anything.
        Collections.shuffle(vertices, random);
        vertices.removeAll(roots);
        vertices.addAll(0, roots);
    }

    double number() {
        return NUMBERS[random.nextInt(NUMBERS.length)];
    }

    private Vertex grow(int depth, boolean mustBranch) {
        Vertex vertex = add();
        if (mustBranch || (depth > 0 && random.nextInt(5) > 0)) {
            vertex.test = random.nextInt(isNewForm ? MEMBER + 1 : MEMBER);
            vertex.whenTrue = grow(depth - 1, false);
            Vertex last = vertex;
            while (vertex.test == EQUAL && random.nextInt(4) > 0) {
                last.whenFalse = add();
                last = last.whenFalse;
                last.test = EQUAL;
                last.feature = random.nextInt(8) == 0 ? last.feature : vertex.feature;
                last.whenTrue = vertex.whenTrue;
            }
            last.whenFalse = grow(depth - 1, false);
        }
        return vertex;
    }

    private Vertex add() {
        Vertex vertex = new Vertex();
        vertex.tree = 7 * roots.size();
        vertex.id = random.nextInt(8) == 0 ? (1L << 40) + vertices.size() : vertices.size();
        vertices.add(vertex);
        return vertex;
    }

    double score(double[] row, int target) {
        List<Double> weights = new ArrayList<>();
        for (Vertex root : roots) {
            Vertex at = root;
            while (at.test != LEAF) {
                at = at.passes(row[at.feature]) ? at.whenTrue : at.whenFalse;
            }
            if (at.target == target) {
                weights.add(at.weight);
            }
        }
        DoubleStream votes = weights.stream().mapToDouble(weight -> weight);
        return switch (AGGREGATES.get(aggregate)) {
            case "AVERAGE" -> votes.sum() / roots.size();
            case "SUM" -> votes.sum();
            case "MIN" -> votes.min().orElse(0);
            default -> votes.max().orElse(0);
        };
    }

    /** Returns a model from x to y. */
    byte[] model(String type) {
        Proto node = new Proto().text(1, "x").text(2, "y").text(7, "ai.onnx.ml");
        node.message(5, named("n_targets").integer(3, TARGETS));
        List<Vertex> leaves = vertices.stream().filter(v -> v.test == LEAF).toList();
        List<Vertex> listed =
                vertices.stream().filter(v -> v.test != LEAF || !isNewForm).toList();
        Stream.concat(
                        Stream.of(
                                integers("nodes_featureids", listed, v -> v.feature),
                                integers("nodes_missing_value_tracks_true", listed, v -> v.tracksMissing ? 1 : 0)),
                        isNewForm ? newForm(listed, leaves) : oldForm(leaves))
                .forEach(attribute -> node.message(5, attribute));
        node.text(4, isNewForm ? "TreeEnsemble" : "TreeEnsembleRegressor");
        ModelText text = new ModelText(21);
        return text.main(
                text.graph("in x " + type + "[n," + FEATURES + "]; out y").message(1, node));
    }

    private Stream<Proto> oldForm(List<Vertex> leaves) {
        Proto modes = named("nodes_modes");
        vertices.forEach(v -> modes.text(9, v.test == LEAF ? "LEAF" : "BRANCH_" + TESTS.get(v.test)));
        return Stream.of(
                modes,
                named("aggregate_function").text(4, AGGREGATES.get(aggregate)),
                integers("nodes_treeids", vertices, v -> v.tree),
                integers("nodes_nodeids", vertices, v -> v.id),
                integers("nodes_truenodeids", vertices, v -> v.whenTrue.id),
                integers("nodes_falsenodeids", vertices, v -> v.whenFalse.id),
                reals("nodes_values_as_tensor", vertices, v -> v.threshold),
                integers("target_treeids", leaves, v -> v.tree),
                integers("target_nodeids", leaves, v -> v.id),
                integers("target_ids", leaves, v -> v.target),
                reals("target_weights_as_tensor", leaves, v -> v.weight));
    }

    private Stream<Proto> newForm(List<Vertex> branches, List<Vertex> leaves) {
        Function<Vertex, Integer> number = v -> (v.test == LEAF ? leaves : branches).indexOf(v);
        Proto modes = ModelText.tensor("", "u8[" + branches.size() + "]");
        branches.forEach(v -> modes.integer(5, v.test));
        List<Double> members = branches.stream()
                .filter(v -> v.test == MEMBER)
                .flatMap(v -> DoubleStream.concat(DoubleStream.of(v.members), DoubleStream.of(Double.NaN))
                        .boxed())
                .toList();
        return Stream.of(
                named("nodes_modes").message(5, modes),
                named("aggregate_function").integer(3, aggregate),
                integers("tree_roots", roots, number::apply),
                integers("nodes_truenodeids", branches, v -> number.apply(v.whenTrue)),
                integers("nodes_falsenodeids", branches, v -> number.apply(v.whenFalse)),
                integers("nodes_trueleafs", branches, v -> v.whenTrue.test == LEAF ? 1 : 0),
                integers("nodes_falseleafs", branches, v -> v.whenFalse.test == LEAF ? 1 : 0),
                reals("nodes_splits", branches, v -> v.threshold),
                reals("membership_values", members, member -> member),
                integers("leaf_targetids", leaves, v -> v.target),
                reals("leaf_weights", leaves, v -> v.weight));
    }

    private static Proto named(String name) {
        return new Proto().text(1, name);
    }

    private static Proto integers(String name, List<Vertex> items, ToLongFunction<Vertex> value) {
        Proto attribute = named(name);
        items.forEach(item -> attribute.integer(8, value.applyAsLong(item)));
        return attribute;
    }

    private static <T> Proto reals(String name, List<T> items, ToDoubleFunction<T> value) {
        ByteBuffer bytes = ByteBuffer.allocate(Double.BYTES * items.size()).order(ByteOrder.LITTLE_ENDIAN);
        items.forEach(item -> bytes.putDouble(value.applyAsDouble(item)));
        return named(name)
                .message(5, ModelText.tensor("", "f64[" + items.size() + "]").bytes(9, bytes.array()));
    }
}
