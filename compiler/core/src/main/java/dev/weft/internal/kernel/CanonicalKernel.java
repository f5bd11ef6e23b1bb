package dev.weft.internal.kernel;

import dev.weft.internal.collect.Lists;
import dev.weft.internal.size.Atom;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * A kernel whose loops, buffers and dynamic dimensions are renumbered in order of appearance, so that repeated layers
 * give the same kernel.
 *
 * @param buffers for each slot, the buffer that it was
 * @param dimensions for each size argument, the name that it had
 */
public record CanonicalKernel(Kernel kernel, List<Buffer> buffers, List<String> dimensions) {
    public static CanonicalKernel of(Kernel kernel) {
        Renumbering renumbering = new Renumbering();
        List<List<Var>> nests = new ArrayList<>();
        for (List<Var> nest : kernel.nests()) {
            nests.add(Lists.map(nest, renumbering::declare));
        }
        Kernel renumbered = renumbering.rewrite(kernel, nests);
        return new CanonicalKernel(
                renumbered, List.copyOf(renumbering.buffers.keySet()), List.copyOf(renumbering.dimensions.keySet()));
    }

    private static final class Renumbering extends Rewriter {
        private final Map<Var, Var> loops = new HashMap<>();
        private final Map<Buffer, Buffer> buffers = new LinkedHashMap<>();
        private final Map<String, Size> dimensions = new LinkedHashMap<>();

        Renumbering() {
            super(new Exprs());
        }

        Var declare(Var loop) {
            Var renamed = new Var(loops.size(), size(loop.extent()));
            loops.put(loop, renamed);
            return renamed;
        }

        @Override
        protected Index variable(Var loop) {
            return Index.of(Objects.requireNonNull(loops.get(loop), "a variable outside its loop"));
        }

        @Override
        protected Size size(Size size) {
            return size.isConstant() ? size : size.substitute(this::dimension, Atom.Broadcast::spelledOut);
        }

        @Override
        protected Buffer buffer(Buffer buffer) {
            int slot = buffers.size();
            return buffers.computeIfAbsent(buffer, old -> new Buffer(slot, old.dtype()));
        }

        private Size dimension(String name) {
            int position = dimensions.size();
            return dimensions.computeIfAbsent(name, old -> Size.symbol(Kernel.sizeName(position)));
        }
    }
}
