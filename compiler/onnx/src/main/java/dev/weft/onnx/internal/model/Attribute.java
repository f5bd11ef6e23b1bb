package dev.weft.onnx.internal.model;

import java.util.List;

/** The value of a node's attribute. A single number is a list of one. */
public sealed interface Attribute {
    record Integers(List<Long> values) implements Attribute {}

    record Floats(List<Float> values) implements Attribute {}

    record Text(String value) implements Attribute {}

    record Tensor(Weight weight) implements Attribute {}

    record Subgraph(OnnxGraph graph) implements Attribute {}

    /** Inside a function, stands for an attribute of the call. */
    record Reference(String name) implements Attribute {}

    /** A kind of value that no supported operator takes. */
    record Other() implements Attribute {}
}
