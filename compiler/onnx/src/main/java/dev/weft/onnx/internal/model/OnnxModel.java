package dev.weft.onnx.internal.model;

import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A parsed model.
 *
 * @param opset the version of ONNX's own operator set, or 0 if the model names none
 * @param functions the local functions, by the name that {@link OnnxNode#operator()} has
 * @param unsupportedTypes the types of inputs and outputs that Weft lacks. Inputs of those types were skipped.
 * @param textInputs the inputs that are text. The graph gives them the type of their codes.
 * @param featureNames what the metadata calls the columns that the model was trained on
 * @param fourBitInputs ONNX's number for the type of each input whose bytes hold 4-bit integers
 */
public record OnnxModel(
        OnnxGraph graph,
        int opset,
        Map<String, OnnxFunction> functions,
        Set<String> unsupportedTypes,
        Set<String> textInputs,
        List<String> featureNames,
        Map<String, Long> fourBitInputs) {}
