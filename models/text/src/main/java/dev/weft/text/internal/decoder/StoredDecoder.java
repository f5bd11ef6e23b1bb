package dev.weft.text.internal.decoder;

import dev.weft.CacheLayout;
import dev.weft.Device;
import dev.weft.Graph;
import dev.weft.Tensor;
import dev.weft.array.BlockFormat;
import dev.weft.array.DType;
import dev.weft.text.internal.folder.ModelFolder;
import dev.weft.text.internal.gguf.GgufFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.DoubleConsumer;

/** A decoder whose settings and weights agree, and none of whose weights has been read. */
public final class StoredDecoder {
    private final String name;
    private final DecoderConfig config;
    private final Map<String, StoredWeight> weights;

    private StoredDecoder(String name, DecoderConfig config, Map<String, StoredWeight> weights) {
        WeightCheck.verify(name, config, weights);
        this.name = name;
        this.config = config;
        this.weights = weights;
    }

    public static StoredDecoder of(GgufFile file) throws IOException {
        return new StoredDecoder(file.path().toString(), GgufSettings.read(file), GgufWeight.all(file));
    }

    public static StoredDecoder of(ModelFolder folder) throws IOException {
        DecoderConfig config = HubSettings.read(folder.config());
        Map<String, StoredWeight> weights = HubWeightNames.translate(folder.weights(), config);
        return new StoredDecoder(
                folder.toString(), weights.containsKey("output.weight") ? config.untied() : config, weights);
    }

    DecoderConfig config() {
        return config;
    }

    Map<String, StoredWeight> weights() {
        return weights;
    }

    public DecoderSizes sizes() {
        return config.sizes();
    }

    /** Returns this decoder with its matrices of floats to be quantised as they are read. */
    public StoredDecoder quantised(BlockFormat format) {
        Map<String, StoredWeight> quantised = new LinkedHashMap<>(weights);
        quantised.replaceAll((key, weight) -> QuantisedOnLoad.of(key, weight, format));
        return new StoredDecoder(name, config, quantised);
    }

    /** Quantised weights have lost far more than a cache of 16 bits does. Others keep a cache that loses nothing. */
    public DType usualCacheType() {
        return weights.values().stream().anyMatch(StoredWeight.Blocks.class::isInstance) ? DType.F16 : DType.F32;
    }

    /** Refuses a model that the heap is too small for, with the size that would do. */
    public void requireHeap(DType cacheType) {
        need(layout(cacheType)).require();
    }

    /** Reads the weights, telling what share of their bytes has come, and compiles the decoder. */
    public Decoder load(DType cacheType, Device device, DoubleConsumer progress) throws IOException {
        CacheLayout layout = layout(cacheType);
        try {
            return compile(layout, device, progress);
        } catch (OutOfMemoryError e) {
            throw need(layout).exhausted(e);
        } catch (UncheckedIOException e) {
            throw Objects.requireNonNull(e.getCause());
        }
    }

    private Decoder compile(CacheLayout layout, Device device, DoubleConsumer progress) throws IOException {
        Graph graph = new Graph();
        Map<String, Tensor> tensors = WeightReading.record(weights, graph, progress);
        graph.output(CachedPass.LOGITS, DecoderGraph.logits(config, tensors, new CachedPass(graph, config, layout)));
        return new Decoder(config, layout, graph.compile(device));
    }

    private CacheLayout layout(DType cacheType) {
        DecoderSizes sizes = config.sizes();
        return CacheLayout.of(cacheType, sizes.layers(), sizes.keyHeads(), sizes.headWidth());
    }

    private HeapNeed need(CacheLayout layout) {
        return HeapNeed.of(name, config.sizes(), weights.values(), layout);
    }
}
