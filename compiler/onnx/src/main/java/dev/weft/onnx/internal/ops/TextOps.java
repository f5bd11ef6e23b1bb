package dev.weft.onnx.internal.ops;

import dev.weft.error.UnsupportedModelException;
import dev.weft.onnx.internal.lower.OperatorTable;

/** Lists the operators that the package {@code text} takes out of a graph before it is lowered. */
final class TextOps {
    private TextOps() {}

    static void register(OperatorTable table, String... names) {
        for (String name : names) {
            table.add(name, call -> {
                throw new UnsupportedModelException("unsupported: text in a graph of numbers");
            });
        }
    }
}
