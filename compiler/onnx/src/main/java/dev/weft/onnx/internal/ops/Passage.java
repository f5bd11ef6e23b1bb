package dev.weft.onnx.internal.ops;

import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.TensorType;
import dev.weft.internal.ops.Types;
import dev.weft.onnx.internal.lower.Call;
import dev.weft.onnx.internal.lower.ModelValue;
import dev.weft.onnx.internal.lower.ModelValue.Packed;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * How one value goes into or out of a body, which takes and gives only tensors. A sequence is packed, and 16-bit floats go
 * as f32, since they are not rounded between nodes.
 *
 * @param type that of the tensor, or of the sequence's padded elements
 */
record Passage(Form form, TensorType type) {
    enum Form {
        TENSOR,
        SEQUENCE,
        OPTIONAL
    }

    /** Returns the passage for a value, unless that is an empty list and so shows no type. */
    static Optional<Passage> of(Call call, ModelValue value) {
        if (value instanceof ModelValue.Tensor tensor) {
            return Optional.of(new Passage(Form.TENSOR, tensor.node().type()));
        }
        Form form = value instanceof ModelValue.Maybe ? Form.OPTIONAL : Form.SEQUENCE;
        ModelValue sequence = contents(value);
        return Packing.isEmptyList(sequence)
                ? Optional.empty()
                : Optional.of(new Passage(
                        form, new Packing(call).of(sequence).padded().type()));
    }

    /** Returns the passages for values that all have one. */
    static Optional<List<Passage>> ofAll(Call call, List<ModelValue> values) {
        List<Passage> passages =
                values.stream().flatMap(value -> of(call, value).stream()).toList();
        return Optional.of(passages).filter(found -> found.size() == values.size());
    }

    /** Tells whether the values of another branch, or of a later round, can take these passages. */
    static boolean fit(Call call, List<Passage> passages, List<ModelValue> values) {
        return IntStream.range(0, values.size()).allMatch(i -> {
            Passage given = passages.get(i);
            return of(call, values.get(i))
                    .map(own -> own.form == given.form && own.type.rank() == given.type.rank())
                    .orElse(given.form != Form.TENSOR);
        });
    }

    static List<Node> send(Call call, List<Passage> passages, List<ModelValue> values) {
        Packing packing = new Packing(call);
        List<Node> tensors = new ArrayList<>();
        for (int i = 0; i < values.size(); i++) {
            if (passages.get(i).form == Form.TENSOR) {
                tensors.add(values.get(i).asTensor());
            } else {
                ModelValue sequence = contents(values.get(i));
                Packed packed =
                        Packing.isEmptyList(sequence) ? packing.emptyLike(passages.get(i).type) : packing.of(sequence);
                tensors.addAll(List.of(packed.padded(), packed.shapes()));
            }
        }
        return Lists.map(tensors, tensor -> Types.widen(call.builder(), tensor));
    }

    static List<ModelValue> receive(Call call, List<Passage> passages, List<Node> tensors) {
        Iterator<Node> arriving = tensors.iterator();
        return Lists.map(passages, passage -> {
            Node first = call.builder().cast(arriving.next(), passage.type.dtype());
            return switch (passage.form) {
                case TENSOR -> new ModelValue.Tensor(first);
                case SEQUENCE -> new Packed(first, arriving.next());
                case OPTIONAL -> new ModelValue.Maybe(new Packed(first, arriving.next()));
            };
        });
    }

    private static ModelValue contents(ModelValue value) {
        return value instanceof ModelValue.Maybe maybe ? maybe.contents() : value;
    }
}
