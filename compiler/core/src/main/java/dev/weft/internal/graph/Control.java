package dev.weft.internal.graph;

import dev.weft.internal.size.Size;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A primitive that no kernel computes, as it decides what runs next or at which sizes.
 *
 * <p>A <i>body</i> is a graph of its own, with no state. Its inputs and outputs count by position. It sees the sizes that are
 * known where its node stands, and its guards and index checks apply only when it runs.
 */
public sealed interface Control extends Op permits Control.ReadSizes, Control.If, Control.While {
    /** Returns the names of the sizes that become known when the node has run. Only later nodes may mention them. */
    List<String> sizes();

    List<IrGraph> bodies();

    /** Returns the types of the results. One of the {@link #sizes} stands alone on an axis, and takes the length found there. */
    List<TensorType> types();

    /** Returns the same primitive with other bodies, whose results have these types. */
    Control with(List<IrGraph> otherBodies, List<TensorType> otherTypes);

    /** Takes a size from each element of its i64 operand. A negative one fails the run. */
    record ReadSizes(List<String> sizes) implements Control {
        public ReadSizes {
            sizes = List.copyOf(sizes);
        }

        @Override
        public List<IrGraph> bodies() {
            return List.of();
        }

        @Override
        public List<TensorType> types() {
            return List.of();
        }

        @Override
        public Control with(List<IrGraph> otherBodies, List<TensorType> otherTypes) {
            return this;
        }

        @Override
        public Kind kind() {
            return Kind.READ_SIZES;
        }
    }

    /** Runs one of two bodies, as its first operand says. The other operands are the inputs of both. */
    record If(IrGraph whenTrue, IrGraph whenFalse, List<TensorType> types, List<String> sizes) implements Control {
        public If {
            types = List.copyOf(types);
            sizes = List.copyOf(sizes);
        }

        @Override
        public List<IrGraph> bodies() {
            return List.of(whenTrue, whenFalse);
        }

        @Override
        public Control with(List<IrGraph> otherBodies, List<TensorType> otherTypes) {
            return new If(otherBodies.get(0), otherBodies.get(1), otherTypes, sizes);
        }

        @Override
        public Kind kind() {
            return Kind.IF;
        }
    }

    /**
     * Runs its body round after round. Each operand is an input of the body: first the <i>carried</i> ones, which each round
     * replaces by its first outputs; then the <i>sliced</i> ones, of which round i sees row i; and then those that stay. The
     * results are the last carried values, and then the body's other outputs, <i>stacked</i> along a new first axis.
     *
     * <p>Within the body, a size of the node's own on a carried value is that value's length in the present round. One in the row
     * of a stacked result must come out the same in every round.
     *
     * @param limit the most rounds, which is the length of each sliced operand
     * @param counter if not null, the first carried value is a condition, and a round begins only if it is true. This is then the
     *     name of the number of rounds, and one of the sizes.
     */
    record While(
            IrGraph body,
            int carried,
            int sliced,
            Size limit,
            @Nullable String counter,
            List<TensorType> types,
            List<String> sizes)
            implements Control {
        public static final Size NO_LIMIT = Size.of(Long.MAX_VALUE);

        public While {
            types = List.copyOf(types);
            sizes = List.copyOf(sizes);
        }

        public boolean isConditional() {
            return counter != null;
        }

        /** Returns the number of rounds that ran. */
        public Size rounds() {
            return counter == null ? limit : Size.symbol(counter);
        }

        /** Picks the carried ones from the node's operands or results, or from the body's inputs or outputs. */
        public <T> List<T> carriedOf(List<T> all) {
            return all.subList(0, carried);
        }

        /** Picks from the node's operands or the body's inputs. */
        public <T> List<T> slicedOf(List<T> inputs) {
            return inputs.subList(carried, carried + sliced);
        }

        /** Picks, from the node's operands or the body's inputs, those that are the same in every round. */
        public <T> List<T> capturedOf(List<T> inputs) {
            return inputs.subList(carried + sliced, inputs.size());
        }

        /** Picks from the node's results or the body's outputs. */
        public <T> List<T> stackedOf(List<T> outputs) {
            return outputs.subList(carried, outputs.size());
        }

        @Override
        public List<IrGraph> bodies() {
            return List.of(body);
        }

        @Override
        public Control with(List<IrGraph> otherBodies, List<TensorType> otherTypes) {
            return new While(otherBodies.get(0), carried, sliced, limit, counter, otherTypes, sizes);
        }

        @Override
        public Kind kind() {
            return Kind.WHILE;
        }
    }
}
