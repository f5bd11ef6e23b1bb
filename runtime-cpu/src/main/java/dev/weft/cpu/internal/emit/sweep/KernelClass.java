package dev.weft.cpu.internal.emit.sweep;

import com.palantir.javapoet.ArrayTypeName;
import com.palantir.javapoet.CodeBlock;
import com.palantir.javapoet.FieldSpec;
import com.palantir.javapoet.MethodSpec;
import com.palantir.javapoet.TypeName;
import com.palantir.javapoet.TypeSpec;
import dev.weft.array.DType;
import dev.weft.cpu.internal.hotspot.InliningBudget;
import dev.weft.cpu.internal.hotspot.Span;
import dev.weft.cpu.internal.hotspot.Target;
import dev.weft.cpu.internal.lower.KernelScope;
import dev.weft.internal.kernel.Buffer;
import dev.weft.internal.kernel.Kernel;
import dev.weft.internal.kernel.Var;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import javax.lang.model.element.Modifier;
import org.jspecify.annotations.Nullable;

/**
 * The class of one kernel while it is written. Each thread has its own instance, so loop variables, accumulators and
 * scratch arrays are fields, and stages need no arguments.
 */
public final class KernelClass implements KernelScope {
    /** Where a buffer's elements are: an expression for an array, and one for a position in it unless that is 0. */
    private record Storage(
            DType type, String array, @Nullable String start) {}

    private final Target target;
    private final int stageCapacity;
    private final Map<Integer, Storage> storage = new HashMap<>();
    private final Map<Var, String> variableNames = new HashMap<>();
    private final Map<String, FieldSpec> fields = new LinkedHashMap<>();
    private final Map<String, MethodSpec> methods = new LinkedHashMap<>();
    private final Map<String, String> methodsByText = new HashMap<>();
    private final Map<String, EmittedLoop> loops = new LinkedHashMap<>();
    private final CodeBlock.Builder whenBound = CodeBlock.builder();
    private final Set<DType> transposedTypes = EnumSet.noneOf(DType.class);
    private boolean needsShorterStages;

    /** Starts a class for the kernel, with at most {@code stageCapacity} operations in each stage. */
    public KernelClass(Kernel kernel, Target target, int stageCapacity) {
        this.target = target;
        this.stageCapacity = stageCapacity;
        List<Buffer> buffers = new ArrayList<>(kernel.reads());
        buffers.addAll(kernel.writes());
        for (Buffer buffer : buffers) {
            String slot = "[" + buffer.slot() + "]";
            storage.put(
                    buffer.slot(),
                    new Storage(buffer.dtype(), cast(buffer.dtype(), "buffers" + slot), "starts" + slot));
        }
    }

    public Target target() {
        return target;
    }

    int stageCapacity() {
        return stageCapacity;
    }

    /** Returns the field that holds a loop variable. */
    public String variable(Var loop) {
        return field(variableNames.getOrDefault(loop, loop.toString()), DType.I64);
    }

    @Override
    public Var newLoop(String name, Size extent) {
        Var variable = new Var(-1 - variableNames.size(), extent);
        variableNames.put(variable, name);
        return variable;
    }

    /** Declares a field, if it is new, and returns its name. */
    public String field(String name, DType type) {
        fields.computeIfAbsent(
                name, unused -> FieldSpec.builder(type.storageType(), name).build());
        return name;
    }

    /** Declares an array that each instance allocates for itself, if it is new, and returns its name. */
    public String scratchArray(String name, DType type, int length) {
        fields.computeIfAbsent(
                name,
                unused -> FieldSpec.builder(ArrayTypeName.of(TypeName.get(type.storageType())), name)
                        .initializer("new $L[$L]", JavaTypes.primitive(type), length)
                        .build());
        return name;
    }

    @Override
    public Buffer scratchBuffer(String stem, DType type, int length) {
        return bufferFor(type, scratchArray(stem + storage.size(), type, length), null);
    }

    /** Returns a buffer of scratch memory that starts on a cache line, with this length in each launch. */
    public Buffer alignedBuffer(String stem, DType type, Size length) {
        String name = stem + storage.size();
        fields.put(name, FieldSpec.builder(Span.class, name).build());
        whenBound.addStatement(
                "$1L = atLeast($1L, $2T.$3L, $4L)", name, DType.class, type.name(), IndexPrinter.print(length));
        return bufferFor(type, cast(type, name + ".array()"), name + ".start()");
    }

    @Override
    public Buffer inheritedBuffer(String field, DType type) {
        return bufferFor(type, cast(type, field), null);
    }

    /** Returns the expression for the transposer of a type, and notes that the class needs it. */
    public CodeBlock transposer(DType type) {
        transposedTypes.add(type);
        return CodeBlock.of("transposer($T.$L)", DType.class, type.name());
    }

    public Set<DType> transposedTypes() {
        return transposedTypes;
    }

    /** Returns the expression for a buffer's array. */
    public String array(Buffer buffer) {
        return Objects.requireNonNull(storage.get(buffer.slot())).array;
    }

    /** Returns the {@code int} expression for the place in a buffer's array of the element at a {@code long} index. */
    public String place(Buffer buffer, String index) {
        String start = Objects.requireNonNull(storage.get(buffer.slot())).start;
        return (start == null ? "" : start + " + ") + "(int) (" + index + ")";
    }

    /** Returns the type of a buffer's elements in memory, which lowering may have hidden. */
    DType storedType(Buffer buffer) {
        return Objects.requireNonNull(storage.get(buffer.slot())).type;
    }

    /** Adds a method that implements one of the superclass. */
    public void override(MethodSpec.Builder method) {
        MethodSpec built = method.addAnnotation(Override.class)
                .addModifiers(Modifier.PUBLIC)
                .build();
        methods.put(built.name(), built);
    }

    /**
     * Adds a method, numbering its name, and returns that name. Equal methods are one, so the JIT compiles a repeated
     * stage once.
     */
    public String addMethod(MethodSpec.Builder signature, CodeBlock body) {
        MethodSpec unnumbered = signature.build();
        String stem = unnumbered.name();
        return methodsByText.computeIfAbsent(stem + body, unused -> {
            int number = 0;
            while (methods.containsKey(stem + number)) {
                number++;
            }
            methods.put(
                    stem + number,
                    signature
                            .setName(stem + number)
                            .returns(unnumbered.returnType())
                            .addCode(body)
                            .build());
            return stem + number;
        });
    }

    /** Notes that the class calls a stage's vector code. */
    void addLoop(Stage stage, EmittedLoop loop, InliningBudget budget) {
        needsShorterStages |= !budget.isKept() && stage.isDivisible();
        loops.putIfAbsent(loop.key(), loop);
    }

    public List<EmittedLoop> loops() {
        return List.copyOf(loops.values());
    }

    /** Tells whether a stage that could be divided is over the {@link InliningBudget}. */
    public boolean needsShorterStages() {
        return needsShorterStages;
    }

    void addOnce(String name, Supplier<MethodSpec> method) {
        if (!methods.containsKey(name)) {
            methods.put(name, method.get());
        }
    }

    /** Adds the fields and methods to a class: callers first, then what they call. */
    public TypeSpec.Builder addTo(TypeSpec.Builder type) {
        List<MethodSpec> ordered = new ArrayList<>(methods.values());
        Collections.reverse(ordered);
        if (!whenBound.isEmpty()) {
            ordered.add(
                    0,
                    MethodSpec.methodBuilder("bound")
                            .addAnnotation(Override.class)
                            .addModifiers(Modifier.PROTECTED)
                            .addCode(whenBound.build())
                            .build());
        }
        return type.addFields(fields.values()).addMethods(ordered);
    }

    private Buffer bufferFor(DType type, String array, @Nullable String start) {
        Buffer buffer = new Buffer(-1 - storage.size(), type);
        storage.put(buffer.slot(), new Storage(type, array, start));
        return buffer;
    }

    private static String cast(DType type, String object) {
        return "(" + JavaTypes.primitive(type) + "[]) " + object;
    }
}
