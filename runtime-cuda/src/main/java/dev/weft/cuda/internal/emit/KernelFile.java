package dev.weft.cuda.internal.emit;

import dev.weft.internal.kernel.Buffer;
import dev.weft.internal.kernel.Expr;
import dev.weft.internal.kernel.Form;
import dev.weft.internal.kernel.Kernel;
import dev.weft.internal.kernel.Var;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.UUID;

/** Puts a kernel's body into a file that NVRTC and nvcc compile as it is. */
final class KernelFile {
    private static final int NAME_HASH_BYTES = 6;

    private KernelFile() {}

    static Source write(Kernel kernel, List<Buffer> buffers, List<String> scalars, Emitter emitter, boolean wide) {
        List<String> parameters = new ArrayList<>();
        List<Buffer> written = kernel.writes();
        Set<Buffer> aliased = mayBeAliased(kernel);
        for (Buffer buffer : buffers) {
            parameters.add(Code.fill(
                    "$$*$ $",
                    written.contains(buffer) ? "" : "const ",
                    buffer.dtype(),
                    aliased.contains(buffer) ? "" : " __restrict__",
                    Scope.name(buffer)));
        }
        scalars.forEach(scalar -> parameters.add("const idx " + scalar));
        Code body = new Code();
        if (hasWork(kernel)) {
            emitter.write(body);
        }

        String rest = "(\n        " + String.join(",\n        ", parameters) + ") {\n" + body.print() + "}\n";
        String index = "typedef " + (wide ? "long long" : "int") + " idx;\n";
        String shape = kernel.shape().name().toLowerCase(Locale.ROOT);
        String name = shape + "_" + hash(index + rest);
        return new Source(
                name,
                Code.fill(
                        """
                // This $ kernel fuses: $.
                // $
                // Launch it with blocks of $ threads. Compile it with --fmad=false, or maps will not round as they must.

                $$
                extern "C" __global__ void __launch_bounds__($) $$""",
                        shape,
                        fused(kernel),
                        emitter.plan(),
                        Emitter.THREADS,
                        index,
                        Helpers.COMMON.neededBy(rest),
                        Emitter.THREADS + (emitter.residentBlocks() > 1 ? ", " + emitter.residentBlocks() : ""),
                        name,
                        rest));
    }

    /** A kernel that is empty at all sizes is never launched, and its indices would divide by a literal zero. */
    private static boolean hasWork(Kernel kernel) {
        return !Var.count(kernel.nests().get(0)).is(0);
    }

    /** Returns the buffers of which one may be passed for another, to update it in place. */
    private static Set<Buffer> mayBeAliased(Kernel kernel) {
        Set<Buffer> aliased = new HashSet<>();
        for (Buffer read : kernel.reads()) {
            for (Buffer written : kernel.writes()) {
                if (kernel.canOverwrite(read, written)) {
                    aliased.addAll(List.of(read, written));
                }
            }
        }
        return aliased;
    }

    private static String fused(Kernel kernel) {
        Set<String> operations = new LinkedHashSet<>();
        for (Expr expr : kernel.expressions()) {
            switch (expr.tag()) {
                case APPLY -> operations.add(expr.form(Form.Apply.class).fn().toString());
                case CAST, BITCAST -> operations.add("cast to " + expr.dtype());
                case REDUCE ->
                    operations.add("row " + expr.form(Form.Reduce.class).combiner());
                case SCAN ->
                    operations.add("running " + expr.form(Form.Scan.class).combiner());
                case PRODUCT ->
                    operations.add(kernel.shape() == Kernel.Shape.ATTENTION ? "attention" : "matrix product");
                case CONSTANT, LOAD, POSITION, HOLDS -> {}
            }
        }
        return operations.isEmpty() ? "only movement" : String.join(", ", operations);
    }

    static String hash(String text) {
        UUID digest = UUID.nameUUIDFromBytes(text.getBytes(StandardCharsets.UTF_8));
        return HexFormat.of().toHexDigits(digest.getLeastSignificantBits(), 2 * NAME_HASH_BYTES);
    }
}
