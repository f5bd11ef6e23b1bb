package dev.weft.cuda.internal.emit;

import static dev.weft.cuda.internal.emit.Code.fill;
import static dev.weft.cuda.internal.emit.IndexExpr.named;
import static dev.weft.cuda.internal.emit.SizeTranslator.inC;

import dev.weft.array.DType;
import dev.weft.internal.kernel.Buffer;
import dev.weft.internal.kernel.Expr;
import dev.weft.internal.kernel.Form;
import dev.weft.internal.kernel.Index;
import dev.weft.internal.kernel.Kernel;
import dev.weft.internal.kernel.Store;
import dev.weft.internal.kernel.Var;
import dev.weft.internal.size.Size;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * One thread takes {@code width} consecutive iterations of a loop, starting at a multiple of {@code width}. Accesses
 * that are contiguous in the loop become single wide ones; the others stay scalar.
 */
record Packing(Var loop, int width) {
    private static final int WIDEST_ACCESS_BYTES = 16;
    private static final int WIDEST = 8;

    /** Each lane repeats the kernel's code, so a large kernel would take long to compile and run out of registers. */
    private static final int MOST_UNROLLED_EXPRESSIONS = 1024;

    /** Returns how many elements fill the widest access. */
    static int widest(DType type) {
        return WIDEST_ACCESS_BYTES / type.bytes();
    }

    /** Chooses the width at which the widest contiguous element fills an access. */
    static Packing choose(Var loop, List<GlobalAccess> accesses, int expressions) {
        Packing pairs = new Packing(loop, 2);
        int width = accesses.stream()
                .filter(access -> pairs.isContiguous(access.index()))
                .mapToInt(access -> Math.min(WIDEST, widest(access.buffer().dtype())))
                .min()
                .orElse(1);
        while (width > 1 && (width * expressions > MOST_UNROLLED_EXPRESSIONS || isShortAndRagged(loop, width))) {
            width /= 2;
        }
        return new Packing(loop, width);
    }

    private static boolean isShortAndRagged(Var loop, int width) {
        Size extent = loop.extent();
        return extent.isConstant() && extent.constant() < 4L * width && extent.constant() % width != 0;
    }

    /** Returns a loop over the packs. */
    Var packs() {
        return new Var(loop.id(), loop.extent().ceilDiv(width));
    }

    /** Returns the nest with its packed loop replaced by a loop over the packs. */
    List<Var> packed(List<Var> loops) {
        return loops.stream().map(other -> other.equals(loop) ? packs() : other).toList();
    }

    /** Declares the nest's other counters from a position in {@link #packed}, and returns the start of the pack. */
    IndexExpr locate(Scope scope, List<Var> loops, IndexExpr position) {
        List<Var> packed = packed(loops);
        for (int depth = 0; depth < loops.size(); depth++) {
            if (!loops.get(depth).equals(loop)) {
                scope.declare(loops.get(depth), Scope.counterAt(packed, depth, position));
            }
        }
        return Scope.counterAt(packed, loops.indexOf(loop), position).times(width);
    }

    /**
     * Writes one pack's work, in a block of its own. The pack's first iteration must be in range.
     *
     * @param first the loop's counter at the start of the pack
     * @param given values that the caller holds, as C that may use {@code lane} unless the width is 1
     * @param results values to compute beside those that the stores need
     * @param use writes what each lane does with its results
     */
    void write(
            Scope outer,
            IndexExpr first,
            Map<Expr, String> given,
            List<Expr> results,
            List<Store> stores,
            Consumer<Scope> use) {
        Code code = outer.code();
        Scope pack = outer.inner();
        IndexExpr start = code.offerIndex(Scope.name(loop) + (width == 1 ? "" : "_first"), first);
        pack.define(loop, start);
        if (width == 1) {
            given.forEach(pack::define);
            results.forEach(pack::value);
            use.accept(pack);
            pack.store(stores);
            return;
        }
        if (isRagged()) {
            code.add("const int count = (int) least($ - $, $);", inC(loop.extent()), start, width);
        }
        List<Expr> roots = GlobalAccess.roots(results, stores);
        Variation variation = new Variation(roots, List.of(loop));
        Scope lane = pack.inner();
        given.forEach(lane::define);
        loadAhead(roots, variation, pack, lane);
        List<Store> wide = stores.stream()
                .filter(store -> isContiguous(store.index()) && !variation.looksUpVarying(store.index()))
                .toList();
        for (int i = 0; i < wide.size(); i++) {
            code.add("Pack<$, $> result$$;", wide.get(i).buffer().dtype(), width, i, isRagged() ? " = {}" : "");
        }

        code.openUnrolled("lane", width);
        if (isRagged()) {
            code.open("if (lane < count)");
        }
        lane.declare(loop, start.plus(named("lane")));
        roots.forEach(lane::value);
        use.accept(lane);
        for (int i = 0; i < wide.size(); i++) {
            code.add("result$.at[lane] = $;", i, lane.value(wide.get(i).value()));
        }
        lane.store(stores.stream().filter(store -> !wide.contains(store)).toList());
        code.close(isRagged() ? 2 : 1);

        for (int i = 0; i < wide.size(); i++) {
            Store store = wide.get(i);
            code.add("$;", call("store", pack, store.buffer(), store.index(), ", result" + i));
        }
    }

    /** Writes one pack of a kernel's stores, given C for each finished product that they see, by its number. */
    void finishProducts(Scope outer, IndexExpr first, Kernel kernel, String... products) {
        Map<Expr, String> given = kernel.expressions().stream()
                .filter(expr -> expr.tag() == Form.Tag.PRODUCT)
                .collect(Collectors.toMap(
                        product -> product,
                        product -> products[product.form(Form.Product.class).number()]));
        write(outer, first, given, List.of(), kernel.stores(), lane -> {});
    }

    /** Declares what all lanes share, and makes the wide loads. */
    private void loadAhead(List<Expr> roots, Variation variation, Scope pack, Scope lane) {
        Set<Expr> perLane = new HashSet<>();
        for (Expr expr : Expr.postOrder(roots, below -> !lane.has(below))) {
            if (lane.has(expr)) {
                if (!pack.has(expr)) {
                    perLane.add(expr);
                }
            } else if (!variation.varies(expr) && Collections.disjoint(expr.dependencies(), perLane)) {
                pack.value(expr);
            } else {
                perLane.add(expr);
                if (expr.form() instanceof Form.Load load
                        && Collections.disjoint(expr.dependencies(), perLane)
                        && isContiguous(load.index())
                        && load.guards().stream().allMatch(this::keepsSign)) {
                    String type = fill("Pack<$, $>", expr.dtype(), width);
                    String value = call("load", pack, load.buffer(), load.index(), "");
                    if (!load.guards().isEmpty()) {
                        value = fill("$ ? $ : ${}", pack.holds(load.guards()), value, type);
                    }
                    pack.code().add("const $ $ = $;", type, expr, value);
                    lane.define(expr, expr + ".at[lane]");
                }
            }
        }
    }

    private String call(String verb, Scope pack, Buffer buffer, Index index, String value) {
        String address = "&" + pack.element(buffer, index);
        return !isRagged() && isAligned(index, buffer.dtype())
                ? fill("$_aligned<$>($$)", verb, width, address, value)
                : fill("$_some<$>($$, $)", verb, width, address, value, isRagged() ? "count" : width);
    }

    private boolean isRagged() {
        return !isMultiple(loop.extent(), width);
    }

    private Var lane() {
        return new Var(-1, Size.of(width));
    }

    /** Rewrites an index in terms of the pack and the lane, which simplifies divisions by multiples of the width. */
    private Index split(Index index) {
        return index.substitute(
                Map.of(loop, Index.of(packs()).times(Size.of(width)).plus(Index.of(lane()))));
    }

    private boolean isContiguous(Index index) {
        return !split(index).minus(Index.of(lane())).hasLeaf(lane()::equals);
    }

    private boolean keepsSign(Index guard) {
        return !split(guard).floorDiv(Size.of(width)).hasLeaf(lane()::equals);
    }

    /** Every buffer is an allocation of its own, so an element's alignment is that of its index. */
    private boolean isAligned(Index index, DType type) {
        int elements = Math.min(width, widest(type));
        Index start = split(index).minus(Index.of(lane()));
        return isMultiple(start.offset(), elements)
                && start.terms().values().stream().allMatch(weight -> isMultiple(weight, elements));
    }

    private static boolean isMultiple(Size size, int factor) {
        return size.terms().stream().allMatch(term -> term.coefficient() % factor == 0);
    }
}
