package dev.weft.internal.pass;

import dev.weft.internal.graph.GraphPrinter;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.StateVariable;
import dev.weft.internal.graph.Verifier;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** The passes, in order. With {@code -Dweft.dump=true} every stage of every compilation goes to standard error. */
public final class Pipeline {
    private Pipeline() {}

    /** Returns every pass. The two variables are i64 scalars, which only a graph that draws random numbers uses. */
    public static List<Pass> passes(StateVariable seed, StateVariable step) {
        return passes(seed, step, (convolution, channelsLast) -> false);
    }

    /** Returns every pass, for a backend that has kernels of its own for the convolutions that pass the test, as
     * {@code Backend.wantsConvolutionKernel} says.
     */
    public static List<Pass> passes(
            StateVariable seed, StateVariable step, BiPredicate<Node, Boolean> keptConvolutions) {
        List<Pass> passes = new ArrayList<>(List.of(
                new Pass("merge-trees", TreeMerging::run),
                new Pass("check-indices", IndexChecking::run),
                randomLowering(seed, step)));
        passes.addAll(trustingPasses(keptConvolutions));
        return passes;
    }

    /** Returns the pass after which random numbers are a plain function of the two variables. It assigns the step. */
    public static Pass randomLowering(StateVariable seed, StateVariable step) {
        return new Pass("lower-random", graph -> RandomLowering.run(graph, seed, step));
    }

    /** Returns the pass that a device with tensor cores puts first. */
    public static Pass productRounding() {
        return new Pass("round-products", ProductRounding::accept);
    }

    /** Returns the passes for a graph that draws no random numbers and whose indices are known to be in range. */
    public static List<Pass> trustingPasses() {
        return trustingPasses((convolution, channelsLast) -> false);
    }

    private static List<Pass> trustingPasses(BiPredicate<Node, Boolean> keptConvolutions) {
        return List.of(
                new Pass("drop-dead-results", DeadResults::run),
                new Pass("move-across-bodies", BodyEdges::run),
                new Pass("keep-wide-products", ProductRounding::decline),
                new Pass("scatter-state-updates", StateUpdates::run),
                new Pass("split-transposed-convolutions", TransposedConvolutions::run),
                new Pass("lower-convolution", graph -> ConvolutionLowering.run(graph, keptConvolutions)),
                new Pass("lower-attention", AttentionLowering::run),
                new Pass("lower-complex", ComplexLowering::run),
                new Pass("simplify", Simplifier::run),
                new Pass("nest-concats", GrowingConcats::run),
                new Pass("recognise-attention", AttentionRecognition::run),
                new Pass("shape-contractions", ContractionShaping::run),
                new Pass("lower-barriers", Barriers::run));
    }

    /** Returns the passes for a graph that leaves for a format without complex numbers, and with only some convolutions. */
    public static List<Pass> exportPasses(Predicate<Node> keptConvolutions) {
        return List.of(
                new Pass("lower-convolution", graph -> ConvolutionLowering.runExcept(graph, keptConvolutions)),
                new Pass("lower-complex", ComplexLowering::run),
                new Pass("simplify", Simplifier::run));
    }

    /** Applies the passes, verifying what each changes. */
    public static IrGraph run(IrGraph recorded, List<Pass> passes) {
        dump("recorded", () -> GraphPrinter.print(recorded));
        IrGraph graph = recorded;
        for (Pass pass : passes) {
            IrGraph result = pass.function().apply(graph);
            boolean changed = result != graph;
            dump(pass.name(), () -> changed ? GraphPrinter.print(result) : "unchanged\n");
            if (changed) {
                verify(result, pass);
            }
            graph = result;
        }
        return graph;
    }

    public static boolean isDumping() {
        return Boolean.getBoolean("weft.dump");
    }

    /** Prints a stage if the user asked to see them. */
    public static void dump(String stage, Supplier<String> text) {
        if (isDumping()) {
            System.err.print("== " + stage + "\n" + text.get());
        }
    }

    private static void verify(IrGraph graph, Pass pass) {
        try {
            Verifier.verify(graph);
        } catch (IllegalStateException e) {
            throw new IllegalStateException("after the pass " + pass.name() + ": " + e.getMessage(), e);
        }
    }
}
