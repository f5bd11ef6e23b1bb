package dev.weft.onnx.internal.model;

import java.util.List;
import java.util.Map;

/**
 * An operator that a model defines for itself.
 *
 * @param opset the version of ONNX's own operator set that the body uses, or 0 if it names none
 */
public record OnnxFunction(
        List<String> inputs, List<String> outputs, Map<String, Attribute> defaults, List<OnnxNode> nodes, int opset) {}
