package dev.weft.onnx.internal.export;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.size.Atom;
import dev.weft.internal.size.Guard;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.write.Edge;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Computes symbolic sizes within one block, each as an i64 vector of one element, and gives edges their shapes. */
final class SizeEdges {
    private final OnnxEmitter e;
    private final Map<String, Edge> symbols;

    SizeEdges(OnnxEmitter emitter) {
        this(emitter, Map.of());
    }

    private SizeEdges(OnnxEmitter emitter, Map<String, Edge> symbols) {
        this.e = emitter;
        this.symbols = new HashMap<>(symbols);
    }

    /** Returns the sizes of a subgraph, which starts from all that are known here. */
    SizeEdges within(OnnxEmitter inner) {
        return new SizeEdges(inner, symbols);
    }

    boolean knows(String symbol) {
        return symbols.containsKey(symbol);
    }

    /** Takes a size from an i64 of one element. */
    void define(String symbol, Edge value) {
        symbols.put(symbol, e.applyTo(value, "Reshape", e.longs(1)));
    }

    /** Reads from an edge's shape each unknown size that stands alone on an axis. */
    void learn(Edge x, List<Size> shape) {
        for (int axis = 0; axis < shape.size(); axis++) {
            Optional<String> symbol = shape.get(axis).asSymbol();
            if (symbol.isPresent() && !knows(symbol.get())) {
                symbols.put(symbol.get(), length(x, axis));
            }
        }
    }

    /** Works out each unknown size of which an axis is a linear function, as {@code n} from {@code 2*n + 1}. */
    void solve(Edge x, List<Size> shape) {
        for (int axis = 0; axis < shape.size(); axis++) {
            Size size = shape.get(axis);
            List<String> open =
                    size.symbols().stream().filter(name -> !knows(name)).toList();
            if (open.size() == 1) {
                String unknown = open.get(0);
                Size offset = size.substitute(name -> name.equals(unknown) ? Size.ZERO : Size.symbol(name));
                Optional<Size> factor = size.minus(offset).divideExactly(Size.symbol(unknown));
                if (factor.isPresent() && !factor.get().symbols().contains(unknown)) {
                    Edge multiple = e.apply("Sub", length(x, axis), of(offset));
                    symbols.put(unknown, IntegerForms.binary(e, Fn.DIV, multiple, of(factor.get())));
                }
            }
        }
    }

    Edge of(Size size) {
        if (size.isConstant()) {
            return e.longs(size.constant());
        }
        return size.terms().stream()
                .map(this::term)
                .reduce((a, b) -> e.apply("Add", a, b))
                .orElseThrow();
    }

    Edge scalar(Size size) {
        return size.isConstant() ? e.integer(DType.I64, size.constant()) : e.applyTo(of(size), "Squeeze", e.longs(0));
    }

    Edge vector(List<Size> sizes) {
        return Lists.all(sizes, Size::isConstant)
                ? e.longs(Lists.map(sizes, Size::constant))
                : e.concat(Lists.map(sizes, this::of), 0);
    }

    /** Returns the vector 0, 1, 2 and so on. */
    Edge iota(Size length) {
        return e.apply("Range", scalar(Size.ZERO), scalar(length), scalar(Size.ONE));
    }

    Edge filled(NdArray element, List<Size> shape) {
        return e.applyTo(e.constant(element), "Expand", vector(shape));
    }

    /** Reshapes with a constant operand wherever one can say it, since runtimes then know the shapes before they run. */
    Edge reshape(Edge x, List<Size> from, List<Size> to) {
        if (from.equals(to)) {
            return x;
        }
        Optional<List<Integer>> added = onesAdded(from, to);
        Optional<List<Integer>> removed = onesAdded(to, from);
        if (added.isPresent() || removed.isPresent()) {
            return e.applyTo(x, added.isPresent() ? "Unsqueeze" : "Squeeze", e.longs(added.orElseGet(removed::get)));
        }
        boolean onlyOneIsDynamic = Lists.filter(to, size -> !size.isConstant()).size() == 1;
        long[] lengths = new long[to.size()];
        for (int axis = 0; axis < lengths.length; axis++) {
            Size size = to.get(axis);
            boolean copied = axis < from.size() && from.get(axis).equals(size);
            if (size.is(0) || !(size.isConstant() || copied || onlyOneIsDynamic)) {
                return reshape(x, to);
            }
            lengths[axis] = size.isConstant() ? size.constant() : copied ? 0 : -1;
        }
        return e.applyTo(x, "Reshape", e.longs(lengths));
    }

    /** Reshapes an edge of any shape. */
    Edge reshape(Edge x, List<Size> to) {
        return e.applyTo(x, "Reshape", Map.of("allowzero", 1), vector(to));
    }

    /** Makes the runs that break a guard fail. */
    void require(Guard guard) {
        Edge left = of(guard.left());
        Edge right = of(guard.right());
        Edge holds = switch (guard.relation()) {
            case EQUAL -> e.apply("Equal", left, right);
            case AT_MOST -> e.apply("LessOrEqual", left, right);
            case ONE_OR_EQUAL -> e.apply("Or", e.apply("Equal", left, 1), e.apply("Equal", left, right));
        };
        e.require(holds, guard.neverHolds() ? guard.context() : "needs " + guard);
    }

    private Edge length(Edge x, int axis) {
        return e.emit("Shape", Map.of("start", axis, "end", axis + 1), DType.I64, x);
    }

    private Edge term(Size.Term term) {
        Stream<Edge> coefficient = term.coefficient() == 1 && !term.factors().isEmpty()
                ? Stream.empty()
                : Stream.of(e.longs(term.coefficient()));
        return Stream.concat(term.factors().stream().map(this::atom), coefficient)
                .reduce((a, b) -> e.apply("Mul", a, b))
                .orElseThrow();
    }

    private Edge atom(Atom atom) {
        if (atom instanceof Atom.Symbol symbol) {
            return Objects.requireNonNull(symbols.get(symbol.name()), symbol.name());
        }
        if (atom instanceof Atom.Broadcast common) {
            return of(Atom.Broadcast.spelledOut(common.lengths()));
        }
        Atom.Compound compound = (Atom.Compound) atom;
        Edge left = of(compound.left());
        Edge right = of(compound.right());
        boolean plain = compound.left().isNonNegative() && Size.ONE.isAtMost(compound.right());
        return switch (compound.operator()) {
            case FLOOR_DIV -> plain ? e.apply("Div", left, right) : IntegerForms.binary(e, Fn.FLOOR_DIV, left, right);
            case MOD -> plain ? e.apply("Mod", left, right) : IntegerForms.binary(e, Fn.MOD, left, right);
            case MIN -> e.apply("Min", left, right);
            case MAX -> e.apply("Max", left, right);
        };
    }

    /** Returns the axes of the longer shape that the shorter lacks, if they all have length 1. */
    private static Optional<List<Integer>> onesAdded(List<Size> shorter, List<Size> longer) {
        List<Integer> added = new ArrayList<>();
        for (int axis = 0; axis < longer.size(); axis++) {
            int matched = axis - added.size();
            if (matched == shorter.size() || !shorter.get(matched).equals(longer.get(axis))) {
                added.add(axis);
            }
        }
        boolean fits = added.size() == longer.size() - shorter.size()
                && Lists.all(added, axis -> longer.get(axis).is(1));
        return fits ? Optional.of(added) : Optional.empty();
    }
}
