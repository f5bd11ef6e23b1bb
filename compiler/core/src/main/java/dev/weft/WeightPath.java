package dev.weft;

import java.util.Map;

/**
 * Where a weight lies in a model. From this a graph tells in which layer each operation was recorded.
 *
 * @param name the weight's name in the outermost layer
 * @param layers the path of each layer that holds it, by the name of the layer's class and of each superclass
 */
public record WeightPath(String name, Map<String, String> layers) {
    /** Copies the map. */
    public WeightPath {
        layers = Map.copyOf(layers);
    }
}
