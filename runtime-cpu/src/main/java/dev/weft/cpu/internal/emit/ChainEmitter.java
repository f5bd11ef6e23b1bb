package dev.weft.cpu.internal.emit;

import com.palantir.javapoet.CodeBlock;
import com.palantir.javapoet.MethodSpec;
import dev.weft.array.DType;
import dev.weft.cpu.internal.emit.Replacing.Slot;
import dev.weft.cpu.internal.launch.ChainLaunch;
import dev.weft.cpu.internal.launch.Workload;
import dev.weft.cpu.internal.sweep.JavaTypes;
import dev.weft.cpu.internal.sweep.KernelClass;
import dev.weft.cpu.internal.sweep.Sweep;
import dev.weft.cpu.internal.sweep.Sweep.Fold;
import dev.weft.cpu.internal.sweep.Sweep.Range;
import dev.weft.internal.graph.Combiner;
import dev.weft.internal.kernel.ChainKernel;
import dev.weft.internal.kernel.Expr;
import dev.weft.internal.kernel.Index;
import dev.weft.internal.kernel.Var;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Emits a chain of products: the fetches of their operands, the map between them, and the epilogue. */
final class ChainEmitter {
    private final KernelClass owner;
    private final ChainKernel kernel;
    private final DType type;
    private final Lines lines;

    private ChainEmitter(KernelClass owner, ChainKernel kernel) {
        this.owner = owner;
        this.kernel = kernel;
        this.type = kernel.accumulator();
        this.lines = new Lines(owner, type, kernel.batch(), Range.ALIGNED);
    }

    static Workload emit(KernelClass owner, ChainKernel kernel) {
        ChainEmitter emitter = new ChainEmitter(owner, kernel);
        emitter.fetches();
        emitter.weigh();
        emitter.lines.finish(kernel, kernel.m(), kernel.n());
        Size elements = Var.count(kernel.batch())
                .times(kernel.m().extent())
                .times(kernel.k().extent());
        Size multiplyAdds = kernel.links().stream()
                .map(link -> link.depth().extent())
                .reduce(kernel.n().extent(), Size::plus);
        return Workload.ofElements(elements, multiplyAdds.floorDiv(2).plus(Costs.perElement(kernel)));
    }

    private void fetches() {
        CodeBlock.Builder left = CodeBlock.builder();
        CodeBlock.Builder right = CodeBlock.builder();
        List<String> alongDepth = new ArrayList<>(List.of("false"));
        for (int number = 0; number <= kernel.links().size(); number++) {
            ChainKernel.Link link = number == 0 ? null : kernel.links().get(number - 1);
            Expr operand = link == null ? kernel.right() : link.ofStep();
            Var outer = link == null ? kernel.n() : kernel.k();
            Var depth = link == null ? kernel.k() : link.depth();
            boolean deep = Lines.liesAlongDepth(operand, outer, depth);
            right.add(ifProduct(
                    number, lines.fetching("fetchRight", operand, deep ? outer : depth, deep ? depth : outer)));
            if (deep) {
                alongDepth.add("product == " + number);
            }
            if (link != null) {
                left.add(ifProduct(number, lines.fetching("fetchLeft", link.ofRow(), kernel.m(), depth)));
            }
        }
        lines.overrideDirection("Left", true);
        lines.overrideDirection("Right", String.join(" || ", alongDepth));
        owner.override(Lines.signature("fetchLeft").addCode(left.build()));
        owner.override(Lines.signature("fetchRight").addCode(right.build()));
    }

    private static CodeBlock ifProduct(int number, CodeBlock code) {
        return CodeBlock.builder()
                .beginControlFlow("if (product == $L)", number)
                .add(code)
                .endControlFlow()
                .build();
    }

    private void weigh() {
        Var k = kernel.k();
        Slot line = lines.element(k);
        Map<Expr, Slot> sums = new HashMap<>();
        for (int link = 0; link < kernel.links().size(); link++) {
            Slot slot = new Slot(line.buffer(), line.index().plus(Size.of((long) link * ChainLaunch.LINK_PITCH)));
            kernel.products(link + 1).forEach(product -> sums.put(product, slot));
        }
        Expr left = new Replacing(sums).rewrite(kernel.left());
        owner.override((kernel.isFold() ? folding(left) : writing(left))
                .addParameter(int.class, "weightsAt")
                .returns(double.class));
    }

    private MethodSpec.Builder folding(Expr left) {
        Combiner combiner = kernel.combiner();
        Fold fold = new Fold(combiner, left, owner.field("folded", Sweep.accumulator(combiner, type)));
        CodeBlock reset = CodeBlock.of("folded = $L;\n", JavaTypes.literal(type, combiner.identity(type)));
        return lines.method("weigh", kernel.m(), new Sweep(kernel.k(), List.of(), List.of(fold), Range.ALIGNED), reset)
                .addStatement("return folded");
    }

    private MethodSpec.Builder writing(Expr left) {
        Var origin = owner.newVariable("weightsOrigin");
        Slot slot = new Slot(
                owner.inheritedBuffer("weights", type), Index.of(origin).plus(Index.of(kernel.k())));
        CodeBlock locate = CodeBlock.of("$L = weightsAt - from;\n", owner.variable(origin));
        return lines.method(
                        "weigh", kernel.m(), new Sweep(kernel.k(), List.of(slot.store(left)), Range.ALIGNED), locate)
                .addStatement("return 0");
    }
}
