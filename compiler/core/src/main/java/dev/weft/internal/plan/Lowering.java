package dev.weft.internal.plan;

import dev.weft.internal.array.ConstantData;
import dev.weft.internal.backend.Backend;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.Control;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Node;
import dev.weft.internal.kernel.KernelPrinter;
import dev.weft.internal.pass.Pass;
import dev.weft.internal.pass.Pipeline;
import dev.weft.internal.schedule.ControlStep;
import dev.weft.internal.schedule.Schedule;
import dev.weft.internal.schedule.Scheduler;
import dev.weft.internal.schedule.Step;
import dev.weft.internal.schedule.Work;
import dev.weft.internal.state.RandomState;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A graph taken through every stage that needs no device: passes, fusion, launch order and memory plan. */
public final class Lowering {
    private final Signature signature;
    private final IrGraph graph;
    private final Schedule schedule;
    private final LaunchOrder order;
    private final Planner planner;
    private final Map<Node, List<Lowering>> bodies = new LinkedHashMap<>();

    private Lowering(IrGraph recorded, List<Pass> passes) {
        this(recorded, passes, Boundary.ofProgram(Signature.of(recorded)));
    }

    private Lowering(IrGraph recorded, List<Pass> passes, Boundary boundary) {
        CheckedGraph checked = CheckedGraph.of(Pipeline.run(recorded, passes), boundary.hasInputsOnHost());
        this.signature = Signature.of(recorded);
        this.graph = withoutFinalReshapes(checked.graph());
        this.schedule = Scheduler.schedule(withStoredUpdates(graph));
        this.order = new LaunchOrder(graph, schedule);
        Pipeline.dump("kernels", this::printKernels);
        for (Work work : order.compute()) {
            if (work instanceof ControlStep step) {
                Control op = step.node().op(Control.class);
                bodies.put(
                        step.node(),
                        Lists.map(op.bodies(), body -> new Lowering(body, passes, Boundary.ofBody(op, body))));
            }
        }
        this.planner = new Planner(
                graph, boundary, order, checked.demands(), node -> Lists.map(bodiesOf(node), Lowering::plan));
    }

    /** Lowers a graph only to look at it, with no product rounded. */
    public static Lowering of(IrGraph graph) {
        RandomState random = new RandomState(0);
        return new Lowering(graph, Pipeline.passes(random.seedVariable(), random.stepVariable()));
    }

    public static Lowering of(IrGraph graph, RandomState random, Backend backend) {
        List<Pass> passes = new ArrayList<>(
                Pipeline.passes(random.seedVariable(), random.stepVariable(), backend::wantsConvolutionKernel));
        if (backend.favoursHalfProducts()) {
            passes.add(0, Pipeline.productRounding());
        }
        return new Lowering(graph, passes);
    }

    /** Lowers a graph that draws no random numbers, and whose indices the caller has proved to be in range. */
    public static Lowering ofTrusted(IrGraph graph) {
        return new Lowering(graph, Pipeline.trustingPasses());
    }

    /** Returns the graph after the passes, to which the schedule's nodes belong. */
    public IrGraph graph() {
        return graph;
    }

    public Schedule schedule() {
        return schedule;
    }

    /** Returns what one run does, in order. Steps that run only at compile time are not among it. */
    public List<Work> work() {
        return order.run();
    }

    /** Returns the launches among the {@link #work}, and in each decision's place those of its bodies. */
    public List<Step> steps() {
        return work().stream()
                .flatMap(work -> work instanceof ControlStep control
                        ? bodiesOf(control.node()).stream().flatMap(body -> body.steps().stream())
                        : Stream.of((Step) work))
                .toList();
    }

    /** Returns the lowered bodies of a control step's node. */
    public List<Lowering> bodiesOf(Node node) {
        return Objects.requireNonNull(bodies.get(node));
    }

    /** Returns the lowered bodies of all this graph's own nodes. */
    public List<Lowering> bodies() {
        return bodies.values().stream().flatMap(List::stream).toList();
    }

    public Signature signature() {
        return signature;
    }

    public Plan plan() {
        return planner.plan();
    }

    public Map<Integer, ConstantData> constants() {
        return planner.constants();
    }

    /** Buffers are flat, so a root may as well be what it is a reshape of, and needs no kernel to say so. */
    private static IrGraph withoutFinalReshapes(IrGraph graph) {
        return graph.withOutputs(flatten(graph.outputs())).withAssignments(flatten(graph.assignments()));
    }

    /**
     * A scatter cannot change a state in place while it reads the old contents. Where its indices or updates come from
     * them, they are made roots, and so are stored by an earlier kernel.
     */
    private static IrGraph withStoredUpdates(IrGraph graph) {
        Map<String, Node> roots = new LinkedHashMap<>();
        Consumer<Node> store = node -> roots.put(Integer.toString(roots.size()), node);
        graph.outputs().values().forEach(store);
        graph.assignments().forEach((variable, node) -> {
            if (LaunchOrder.scattersInto(variable, node)) {
                Node old = withoutReshape(node.operand(0));
                Stream.of(node.operand(1), node.operand(2))
                        .filter(operand -> IrGraph.ancestors(List.of(operand)).contains(old))
                        .forEach(store);
            }
        });
        return graph.withOutputs(roots);
    }

    private static <K> Map<K, Node> flatten(Map<K, Node> roots) {
        Map<K, Node> flat = new LinkedHashMap<>(roots);
        flat.replaceAll((key, node) -> withoutReshape(node));
        return flat;
    }

    static Node withoutReshape(Node node) {
        return node.kind() == Kind.RESHAPE ? node.operand(0) : node;
    }

    private String printKernels() {
        return print("once", order.setup()) + print("compute", order.compute()) + print("commit", order.commit());
    }

    private static String print(String phase, List<? extends Work> steps) {
        return steps.stream()
                .map(work -> phase + ": "
                        + (work instanceof Step step
                                ? step.summary() + "\n" + KernelPrinter.print(step.kernel())
                                : ((ControlStep) work).node().kind() + "\n"))
                .collect(Collectors.joining());
    }
}
