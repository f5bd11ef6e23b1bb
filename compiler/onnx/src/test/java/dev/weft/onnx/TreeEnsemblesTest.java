package dev.weft.onnx;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.weft.Graph;
import dev.weft.Program;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.array.NdArrays;
import dev.weft.internal.reference.Interpreter;
import dev.weft.io.WeftFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tree ensembles mean what ONNX's text says, and bad ones are refused. */
class TreeEnsemblesTest {
    private static final int ENSEMBLES = Integer.getInteger("weft.forests", 100);
    private static final int ROWS = 60;

    private static final String ONE_SCORE =
            "classlabels_int64s=[5,7] class_treeids=[0,0] class_nodeids=[1,2] class_ids=[0,0] ";
    private static final NdArray TWO_ROWS = NdArray.of(new float[] {0, -1, 0, 1}, 2, 2);

    @Test
    void randomEnsemblesGiveWhatTheirNodesSay() throws IOException {
        for (int seed = 0; seed < ENSEMBLES; seed++) {
            RandomEnsemble ensemble = new RandomEnsemble(new Random(seed), seed % 2 == 0);
            DType type = seed % 4 < 2 ? DType.F32 : DType.F64;
            double[] drawn = DoubleStream.generate(ensemble::number)
                    .limit(ROWS * RandomEnsemble.FEATURES)
                    .toArray();
            NdArray rows = NdArrays.ofDoubles(type, drawn, ROWS, RandomEnsemble.FEATURES);
            double[] values = rows.toDoubleArray();
            float[] expected = new float[ROWS * RandomEnsemble.TARGETS];
            for (int i = 0; i < expected.length; i++) {
                int start = i / RandomEnsemble.TARGETS * RandomEnsemble.FEATURES;
                double[] row = Arrays.copyOfRange(values, start, start + RandomEnsemble.FEATURES);
                expected[i] = (float) ensemble.score(row, i % RandomEnsemble.TARGETS);
            }
            Graph graph = ModelStructureTest.load(ensemble.model(type.toString()));
            Map<String, NdArray> inputs = Map.of("x", rows);
            assertThat(Interpreter.run(ModelStructureTest.specialise(graph, inputs), inputs)
                            .get("y")
                            .toFloatArray())
                    .as("seed %d", seed)
                    .isEqualTo(expected);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "class_weights=[.2,.7]",
                "class_weights=[.2,.45] base_values=[.1]",
                "class_weights=[-.2,.3]",
                "class_weights=[-.2,.3] base_values=[.4] post_transform=LOGISTIC"
            })
    void oneScoreForTwoClassesAgreesWithOnnxRuntime(String attributes) throws Exception {
        OperatorsTest.check(classifier(ONE_SCORE + attributes));
    }

    @ParameterizedTest
    @ValueSource(strings = {"NONE", "SOFTMAX", "LOGISTIC", "SOFTMAX_ZERO"})
    void threeClassesAgreeWithOnnxRuntime(String transform) throws Exception {
        OperatorsTest.check(classifier("classlabels_int64s=[9,5,7] class_treeids=[0,0,0] class_nodeids=[1,1,2]"
                + " class_ids=[0,1,2] class_weights=[.3,.6,1.5] post_transform=" + transform));
    }

    /** ONNX Runtime skips the sigmoid here, so its result is not the booster's. */
    @Test
    void aBoosterWithNoNegativeLeafStillGivesProbabilities() throws IOException {
        Map<String, NdArray> outputs =
                run(classifier(ONE_SCORE + "class_weights=[1.,3.] base_values=[-2.] post_transform=LOGISTIC"));
        assertThat(outputs.get("label").toLongArray()).containsExactly(5, 7);
        assertThat(outputs.get("y").toFloatArray())
                .containsExactly(new float[] {0.7310586f, 0.2689414f, 0.2689414f, 0.7310586f}, within(1e-6f));
    }

    /** ONNX Runtime gives the label 1 for both rows. */
    @Test
    void theHigherOfTwoScoresWins() throws IOException {
        Map<String, NdArray> outputs = run(classifier("classlabels_int64s=[5,7] class_treeids=[0,0,0,0]"
                + " class_nodeids=[1,1,2,2] class_ids=[0,1,0,1] class_weights=[.8,.2,.3,.7]"));
        assertThat(outputs.get("label").toLongArray()).containsExactly(5, 7);
    }

    /** Five of ten trees give 0.1f each, and that is a little more than a tenth. */
    @Test
    void anEvenVoteGoesToTheFirstClass() throws IOException {
        Map<String, NdArray> outputs = run(classifier("classlabels_int64s=[5,7] class_treeids=[0,0,0,0,0]"
                + " class_nodeids=[1,1,1,1,1] class_ids=[0,0,0,0,0] class_weights=[.1,.1,.1,.1,.1]"));
        assertThat(outputs.get("label").toLongArray()).containsExactly(5, 5);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "nodes_truenodeids=[0,0,0] | leads back to itself",
                "nodes_falsenodeids=[8,0,0] | tree 0 has no node 8",
                "nodes_nodeids=[0,1,1] | two nodes with the id 1",
                "nodes_featureids=[2,0,0] | the trees need 3 values in a row",
                "nodes_featureids=[-1,0,0] | 'nodes_featureids' holds -1",
                "nodes_values=[1.] | 'nodes_values' has 1 values, and needs 3",
                "nodes_modes={BRANCH_NEAR¦LEAF¦LEAF} | cannot hold 'BRANCH_NEAR'",
                "class_ids=[0,2] | 'class_ids' holds 2",
                "class_treeids=[0,4] | tree 4 has no node 2"
            })
    void refusesAMalformedEnsemble(String damage, String complaint) {
        assertThatThrownBy(() -> ModelStructureTest.load(classifier(ONE_SCORE + "class_weights=[.2,.7] " + damage)))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContainingAll("TreeEnsembleClassifier giving 'label'", complaint);
    }

    @Test
    void walksATreeOfAnyDepth() throws IOException {
        int depth = 30_000;
        Proto node =
                new Proto().text(1, "x").text(2, "y").text(4, "TreeEnsemble").text(7, "ai.onnx.ml");
        Map<String, IntUnaryOperator> lists = Map.of(
                "nodes_modes", i -> 0,
                "nodes_featureids", i -> 0,
                "nodes_trueleafs", i -> 1,
                "nodes_truenodeids", i -> i,
                "nodes_falseleafs", i -> i + 1 == depth ? 1 : 0,
                "nodes_falsenodeids", i -> (i + 1) % depth,
                "leaf_targetids", i -> 0);
        lists.forEach((name, value) -> {
            Proto list = new Proto().text(1, name);
            IntStream.range(0, depth).forEach(i -> list.integer(8, value.applyAsInt(i)));
            node.message(5, list);
        });
        for (String name : List.of("nodes_splits", "leaf_weights")) {
            Proto list = new Proto().text(1, name);
            IntStream.range(0, depth).forEach(i -> list.real(7, i));
            node.message(5, list);
        }
        node.message(5, new Proto().text(1, "tree_roots").integer(8, 0));
        ModelText text = new ModelText(21);
        try (Program program = ModelStructureTest.load(
                        text.main(text.graph("in x f32[n,1]; out y").message(1, node)))
                .compile()) {
            NdArray rows = NdArray.of(new float[] {2.5f, 29_000, 1e9f}, 3, 1);
            assertThat(program.run(Map.of("x", rows)).get("y").toFloatArray()).containsExactly(3, 29_000, 0);
        }
    }

    @Test
    void scoresAfterSavingWhenCalledAndOnConstantRows(@TempDir Path folder) throws IOException {
        Path file = folder.resolve("forest.weft");
        WeftFile.write(file, ModelStructureTest.load(classifier(ONE_SCORE + "class_weights=[.25,.75]")));
        Graph caller = new Graph();
        caller.output(
                "y",
                caller.call(WeftFile.read(file), Map.of("x", caller.constant(TWO_ROWS)))
                        .get("y"));
        try (Program saved = WeftFile.read(file).compile();
                Program constant = caller.compile()) {
            assertThat(saved.run(Map.of("x", TWO_ROWS)).get("y").toFloatArray())
                    .containsExactly(.75f, .25f, .25f, .75f);
            assertThat(constant.run(Map.of()).get("y").toFloatArray()).containsExactly(.75f, .25f, .25f, .75f);
        }
    }

    @Test
    void aSumOfSingleTreesCompilesToOneForest() throws Exception {
        byte[] many = treeByTree(12);
        try (Program program = ModelStructureTest.load(many).compile();
                Oracle oracle = new Oracle(many)) {
            Map<String, NdArray> inputs = Map.of("x", OperatorsTest.random(new Random(1), DType.F32, 300, 4));
            assertThat(program.run(inputs).get("y").toFloatArray())
                    .containsExactly(oracle.run(inputs).get("y").toFloatArray(), within(1e-5f));
            assertThat(program.statistics().interpretedKernels()
                            + program.statistics().generatedKernels())
                    .as("the forest, and the cast of its votes")
                    .isEqualTo(2);
        }
    }

    /** As skl2onnx writes an isolation forest: each tree takes some columns, and gives a leaf's id for a formula. */
    private static byte[] treeByTree(int trees) {
        String tree = """
                const c# i64[2] %d %d; g# = Gather(x,c#) axis=1
                t# = ai.onnx.ml.TreeEnsembleRegressor(g#) n_targets=1 nodes_treeids=[0,0,0,0,0] \
                nodes_nodeids=[0,1,2,3,4] nodes_featureids=[0,0,1,0,0] nodes_values=[.#,0.,-.#,0.,0.] \
                nodes_modes={BRANCH_LEQ¦LEAF¦BRANCH_LEQ¦LEAF¦LEAF} nodes_truenodeids=[1,0,3,0,0] \
                nodes_falsenodeids=[2,0,4,0,0] target_treeids=[0,0,0] target_nodeids=[1,3,4] target_ids=[0,0,0] \
                target_weights=[1.,3.,400.]
                i# = Cast(t#) to=7; e# = ai.onnx.ml.LabelEncoder(i#) keys_int64s=[400,1] values_floats=[#.5,2.] default_float=3.
                l# = Log(e#); d# = Mul(l#,half)
                """;
        StringBuilder text = new StringBuilder("in x f32[n,4]; const half f32[1] .5; out y\n");
        IntStream.range(0, trees)
                .forEach(i -> text.append(tree.formatted(i % 4, i / 3).replace("#", "" + i)));
        String terms = IntStream.range(0, trees).mapToObj(i -> "d" + i).collect(Collectors.joining(","));
        return ModelText.model(21, text + "y = Sum(" + terms + ")");
    }

    /** One split, of the second feature at 0. A later attribute replaces an earlier one. */
    private static byte[] classifier(String attributes) {
        return ModelText.model(
                21,
                "in x f32[n,2]; out label y; label,y = ai.onnx.ml.TreeEnsembleClassifier(x) nodes_treeids=[0,0,0]"
                        + " nodes_nodeids=[0,1,2] nodes_featureids=[1,0,0] nodes_values=[0.,0.,0.]"
                        + " nodes_modes={BRANCH_LEQ¦LEAF¦LEAF} nodes_truenodeids=[1,0,0] nodes_falsenodeids=[2,0,0] "
                        + attributes);
    }

    private static Map<String, NdArray> run(byte[] model) throws IOException {
        try (Program program = ModelStructureTest.load(model).compile()) {
            return program.run(Map.of("x", TWO_ROWS));
        }
    }
}
