package dev.weft.internal.ops;

import dev.weft.array.NdArray;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.RoutineKind;
import dev.weft.internal.size.Size;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * NumPy's Fourier transforms of one length along one resolved axis. The operand is cut, or extended with zeros, to what the
 * length needs. The inverses divide by the length.
 */
public record Spectra(GraphBuilder b, String operation, int axis, Size length) {
    /** Complex numbers as two f32 or f64 tensors. */
    public record Signal(Node re, Node im) {
        /** Takes floats, of which the 16-bit ones are widened, or complex numbers. */
        public static Signal of(GraphBuilder b, String operation, Node x) {
            Types.require(operation, x, x.dtype().realType().isFloat(), "floats or complex numbers");
            Node wide = Types.widen(b, x);
            return new Signal(ComplexNumbers.real(b, wide), ComplexNumbers.imag(b, wide));
        }

        public Node toComplex(GraphBuilder b) {
            return b.map(Fn.COMPLEX, re, im);
        }

        public Signal map(UnaryOperator<Node> function) {
            return new Signal(function.apply(re), function.apply(im));
        }

        private Signal swapped() {
            return new Signal(im, re);
        }
    }

    public Spectra {
        b.guards()
                .requireAtMost(
                        Size.ONE, length, () -> operation + ": the length is " + length + ", and must be at least 1");
    }

    public Signal forward(Signal x) {
        return transform(RoutineKind.FOURIER, List.of(x.re, x.im));
    }

    /** Swapping the parts conjugates and turns by a quarter, so doing it before and after reverses the transform. */
    public Signal inverse(Signal spectrum) {
        Node count = Creation.size(b, length, spectrum.re.dtype());
        return forward(spectrum.swapped()).swapped().map(part -> Elementwise.binary(b, operation, Fn.DIV, part, count));
    }

    /** Returns the frequencies of a real signal that are not negative, which determine the others. */
    public Signal oneSided(Node x) {
        return transform(RoutineKind.REAL_FOURIER, List.of(x));
    }

    /** A negative frequency adds the conjugate of what its positive one does, so it doubles that one's real part. */
    public Node inverseOfOneSided(Signal spectrum) {
        Signal doubled = spectrum.map(part -> resized(part, frequencies())).map(part -> {
            Node frequency = b.iota(part.shape(), axis);
            Node mirror = Elementwise.binary(b, operation, Fn.SUB, b.size(length), frequency);
            Node paired =
                    b.map(Fn.AND, Elementwise.withNumber(b, Fn.NE, frequency, 0), b.map(Fn.NE, frequency, mirror));
            return b.map(Fn.WHERE, paired, b.map(Fn.ADD, part, part), part);
        });
        return inverse(doubled).re;
    }

    private Signal transform(RoutineKind kind, List<Node> operands) {
        int last = operands.get(0).rank() - 1;
        List<Node> rows = Lists.map(operands, part -> b.swapAxes(resized(part, length), axis, last));
        List<Node> parts = b.routine(kind, Map.of(), rows);
        return new Signal(parts.get(0), parts.get(1)).map(part -> b.swapAxes(part, axis, last));
    }

    public Size frequencies() {
        return length.floorDiv(2).plus(1);
    }

    private Node resized(Node x, Size wanted) {
        Size kept = x.dim(axis).min(wanted);
        Node zero = b.constant(NdArray.scalar(x.dtype(), 0L));
        return b.pad(b.slice(x, axis, Size.ZERO, 1, kept), axis, Size.ZERO, wanted.minus(kept), zero);
    }
}
