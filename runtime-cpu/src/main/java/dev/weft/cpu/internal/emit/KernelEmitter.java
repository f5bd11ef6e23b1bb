package dev.weft.cpu.internal.emit;

import com.palantir.javapoet.TypeSpec;
import dev.weft.cpu.internal.emit.sweep.EmittedLoop;
import dev.weft.cpu.internal.emit.sweep.KernelClass;
import dev.weft.cpu.internal.hotspot.Target;
import dev.weft.cpu.internal.launch.RangeWorker;
import dev.weft.cpu.internal.launch.Worker;
import dev.weft.cpu.internal.launch.Workload;
import dev.weft.cpu.internal.lower.RowStrategy;
import dev.weft.cpu.internal.product.Blocking;
import dev.weft.cpu.internal.product.Blockings;
import dev.weft.cpu.internal.product.ChainWorker;
import dev.weft.cpu.internal.product.ContractionWorker;
import dev.weft.cpu.internal.product.GeneratedAttention;
import dev.weft.cpu.internal.product.Tile;
import dev.weft.internal.kernel.AttentionKernel;
import dev.weft.internal.kernel.ChainKernel;
import dev.weft.internal.kernel.ContractionKernel;
import dev.weft.internal.kernel.ConvolutionKernel;
import dev.weft.internal.kernel.Kernel;
import dev.weft.internal.kernel.KernelPrinter;
import dev.weft.internal.kernel.PointwiseKernel;
import dev.weft.internal.kernel.RowKernel;
import dev.weft.internal.kernel.ScatterKernel;
import dev.weft.internal.kernel.Var;
import dev.weft.internal.size.Size;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import java.util.zip.CRC32;
import javax.lang.model.element.Modifier;

/** Writes a kernel of any shape as one Java class. */
public final class KernelEmitter {
    /** About as many vector operations and constants as C2 inlines while it parses a method. */
    public static final int STAGE_CAPACITY = 56;

    public static final int SMALLEST_STAGE = 8;
    private static final int CAPACITY_STEP = 6;

    private final Kernel kernel;
    private final KernelClass owner;
    private final Workload workload;

    private KernelEmitter(Kernel kernel, Target target, int stageCapacity) {
        this.kernel = kernel;
        this.owner = new KernelClass(kernel, target, stageCapacity);
        this.workload = switch (kernel.shape()) {
            case POINTWISE -> PointwiseEmitter.emit(owner, (PointwiseKernel) kernel);
            case ROW -> emitRows((RowKernel) kernel);
            case SCATTER -> ScatterEmitter.emit(owner, (ScatterKernel) kernel);
            case ATTENTION -> AttentionEmitter.emit(owner, (AttentionKernel) kernel);
            case CONVOLUTION -> ContractionEmitter.emit(owner, (ConvolutionKernel) kernel);
            case CHAIN -> ChainEmitter.emit(owner, (ChainKernel) kernel);
            case CONTRACTION -> ContractionEmitter.emit(owner, (ContractionKernel) kernel);
            case ROUTINE -> throw new IllegalArgumentException("no code is generated for a routine");
        };
    }

    /** Emits the kernel in the longest stages, up to the capacity, whose vector code the JIT inlines whole. */
    public static KernelEmitter of(Kernel kernel, Target target, int stageCapacity) {
        KernelEmitter emitter = new KernelEmitter(kernel, target, stageCapacity);
        return emitter.owner.needsShorterStages() && stageCapacity - CAPACITY_STEP >= SMALLEST_STAGE
                ? of(kernel, target, stageCapacity - CAPACITY_STEP)
                : emitter;
    }

    /** Returns the source to compile. */
    public EmittedKernel emitted() {
        String name = className();
        List<TypeSpec> declarations =
                owner.loops().stream().map(EmittedLoop::declaration).toList();
        return new EmittedKernel(
                JavaSource.of(name, type(name)).followedBy(declarations),
                owner.loops(),
                workload,
                owner.transposedTypes());
    }

    /** Returns the source for people to read, which also shows the tile that a contraction shares with others. */
    public JavaSource listing() {
        String name = className();
        TypeSpec.Builder type = type(name);
        owner.loops()
                .forEach(loop -> type.addType(loop.listing().toBuilder()
                        .addModifiers(Modifier.STATIC, Modifier.FINAL)
                        .build()));
        if (kernel instanceof ContractionKernel contraction
                && Blockings.hasTiles(owner.target(), contraction.accumulator())) {
            Size columns = contraction.n().extent();
            Blocking blocking = columns.isConstant()
                    ? Blockings.forColumns(owner.target(), contraction.accumulator(), columns.constant())
                    : Blockings.widest(owner.target(), contraction.accumulator());
            type.addType(TileEmitter.emitClass(
                            owner.target(), blocking, new Tile.Shape(blocking.tileRows(), 1, Tile.Layout.FETCHED_ROWS))
                    .addJavadoc("Tiles are compiled once and shared by all contractions.\n")
                    .addModifiers(Modifier.STATIC, Modifier.FINAL)
                    .build());
        }
        return JavaSource.listing(name, type);
    }

    private Workload emitRows(RowKernel rows) {
        RowStrategy strategy = new RowStrategy(rows);
        return strategy.unrolled()
                .map(unrolled -> PointwiseEmitter.emit(owner, unrolled))
                .orElseGet(() -> strategy.isAcross()
                        ? ColumnEmitter.emit(owner, rows, strategy.axis())
                        : RowEmitter.emit(owner, rows, strategy.axis()));
    }

    private TypeSpec.Builder type(String name) {
        return owner.addTo(TypeSpec.classBuilder(name)
                .addJavadoc("Fused: $L.\n", String.join(", ", KernelPrinter.operations(kernel)))
                .addJavadoc(
                        "Loops: $L.\n",
                        kernel.nests().stream().map(Var::extents).toList())
                .superclass(superclass()));
    }

    private Class<? extends Worker> superclass() {
        return switch (kernel.shape()) {
            case POINTWISE, ROW, SCATTER, ROUTINE -> RangeWorker.class;
            case CONTRACTION, CONVOLUTION -> ContractionWorker.class;
            case ATTENTION -> GeneratedAttention.class;
            case CHAIN -> ChainWorker.class;
        };
    }

    private String className() {
        CRC32 hash = new CRC32();
        hash.update(KernelPrinter.print(kernel).getBytes(StandardCharsets.UTF_8));
        String shape = kernel.shape().name();
        return shape.charAt(0) + shape.substring(1).toLowerCase(Locale.ROOT) + "_" + Long.toHexString(hash.getValue());
    }
}
