package dev.weft;

import dev.weft.array.DType;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.IndexCheck;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.graph.TensorType;
import dev.weft.internal.ops.Broadcasting;
import dev.weft.internal.ops.Elementwise;
import dev.weft.internal.ops.Reshaping;
import dev.weft.internal.ops.Types;
import dev.weft.internal.pass.AttentionLowering;
import dev.weft.internal.size.Size;
import dev.weft.internal.state.CacheSlot;
import dev.weft.internal.state.CacheStore;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The form of a decoder's key-value caches. A graph attends through the layout, and each conversation brings a cache of its own to
 * the one compiled program:
 *
 * <pre>{@code
 * CacheLayout layout = CacheLayout.of(F16, layers, keyHeads, width);
 * Tensor mixed = layout.attend(layer, queries, keys, values, positions, AttentionOptions.defaults());
 * ...
 * KeyValueCache cache = layout.newCache();
 * cache.reserve(tokens);
 * program.with(cache).run(inputs);
 * }</pre>
 *
 * <p>A layout belongs to no graph, so several programs may work on one cache. A graph attends through one layout at most.
 */
public final class CacheLayout {
    /**
     * Keys are stored in transposed blocks of so many tokens. A vector then holds one element of several keys, so a query's scores
     * need no sums across lanes, and a block is still one short run of memory.
     */
    static final int BLOCK = 64;

    private static final String OPERATION = "CacheLayout.attend";
    private static final Size BLOCKS = Size.symbol(CacheSlot.BLOCKS);
    private static final Size PLACES = BLOCKS.times(BLOCK);

    private record Layer(CacheSlot keys, CacheSlot values) {}

    private final DType dtype;
    private final Size heads;
    private final Size width;
    private final List<Layer> layers;

    private CacheLayout(DType dtype, int layerCount, int heads, int width) {
        this.dtype = dtype;
        this.heads = Size.of(heads);
        this.width = Size.of(width);
        TensorType keys = new TensorType(dtype, List.of(this.heads, PLACES.times(width)));
        TensorType values = new TensorType(dtype, List.of(this.heads, PLACES, this.width));
        this.layers = IntStream.range(0, layerCount)
                .mapToObj(i -> new Layer(
                        new CacheSlot("keys of layer " + i, keys), new CacheSlot("values of layer " + i, values)))
                .toList();
    }

    /**
     * Returns a new layout.
     *
     * @param dtype f32, f16 or bf16, to which keys and values are rounded
     * @param keyHeads the heads of keys and values in each layer
     * @param width that of a head, at most 256
     */
    public static CacheLayout of(DType dtype, int layers, int keyHeads, int width) {
        if (dtype != DType.F32 && !dtype.isHalf()) {
            throw new InvalidInputException("CacheLayout: a cache holds f32, f16 or bf16, not " + dtype);
        }
        int widest = AttentionLowering.widestHead(dtype);
        if (layers < 1 || keyHeads < 1 || width < 1 || width > widest) {
            throw new InvalidInputException("CacheLayout: needs a layer, a head and a width of 1 to " + widest
                    + ", but was given " + layers + " layers with " + keyHeads + " heads of width " + width);
        }
        return new CacheLayout(dtype, layers, keyHeads, width);
    }

    /** Returns the memory that a token takes in a cache. */
    public long bytesPerToken() {
        return 2L * layers.size() * heads.constant() * width.constant() * dtype.bytes();
    }

    /** Returns an empty cache with room for a few dozen tokens. */
    public KeyValueCache newCache() {
        return new KeyValueCache(
                this,
                new CacheStore(layers.stream()
                        .flatMap(layer -> Stream.of(layer.keys, layer.values))
                        .toList()));
    }

    /**
     * Writes the keys and values of some tokens into one layer of the run's cache, and attends causally over that: each query sees
     * the keys from position 0 up to its own. The cost follows the keys that are seen, whatever the cache's capacity.
     *
     * @param queries [heads, tokens, width], where neighbouring heads share a key head. Leading axes of length 1 are allowed.
     * @param keys [keyHeads, tokens, width], and the values likewise
     * @param positions integers [tokens]. A run fails for one that is negative or beyond {@link KeyValueCache#capacity}.
     * @param options may give a scale, a window and a range of keys
     * @return a tensor of the queries' shape
     */
    public Tensor attend(
            int layer,
            Tensor queries,
            Tensor keys,
            Tensor values,
            AbstractTensor<?> positions,
            AttentionOptions options) {
        Graph graph = queries.graph();
        GraphBuilder b = graph.builder();
        Node places = graph.nodeOf(OPERATION, positions);
        requireUsable(layer, queries, places, options);
        Size tokens = queries.node().dim(-2);
        Supplier<String> context =
                () -> OPERATION + ": queries " + queries.shape() + ", keys " + keys.shape() + ", values "
                        + values.shape() + " and positions " + positions.shape()
                        + " do not fit. They must be [heads, tokens, " + width
                        + "], [" + heads + ", tokens, " + width + "] twice, and [tokens], with heads a multiple of "
                        + heads + ".";
        Function<Tensor, Node> rows = x -> b.cast(
                Broadcasting.exactly(
                        b,
                        withoutLeadingUnits(b, graph.nodeOf(OPERATION, x), 3),
                        List.of(heads, tokens, width),
                        context),
                dtype);
        if (withoutLeadingUnits(b, queries.node(), 3).rank() != 3
                || queries.node().dim(-3).divideExactly(heads).isEmpty()) {
            throw new InvalidInputException(context.get());
        }
        places = Broadcasting.exactly(b, withoutLeadingUnits(b, places, 1), List.of(tokens), context);
        b.addCheck(new IndexCheck(
                places, PLACES.minus(1), OPERATION + " (call KeyValueCache.reserve for each position)", false));
        places = b.cast(places, DType.I64);

        Node safe = spareUnlessValid(b, places);
        Node allKeys = writeKeys(graph, layers.get(layer).keys, safe, rows.apply(keys));
        Node allValues = write(graph, layers.get(layer).values, Reshaping.along(b, safe, 1, 3), rows.apply(values));
        DType type = queries.dtype();
        return queries.like(options.attendUpTo(
                graph, List.of(queries.node(), b.cast(allKeys, type), b.cast(allValues, type)), places));
    }

    /** As {@link #attend(int, Tensor, Tensor, Tensor, AbstractTensor, AttentionOptions)}. */
    public <H, K, T, W> Tensor3<H, T, W> attend(
            int layer,
            Tensor3<H, T, W> queries,
            Tensor3<K, T, W> keys,
            Tensor3<K, T, W> values,
            Tensor1<T> positions,
            AttentionOptions options) {
        return new Tensor3<>(attend(layer, queries.untyped(), keys.untyped(), values.untyped(), positions, options));
    }

    /** The last place is a spare. */
    static long capacity(long blocks) {
        return blocks * BLOCK - 1;
    }

    private void requireUsable(int layer, Tensor queries, Node positions, AttentionOptions options) {
        if (layer < 0 || layer >= layers.size()) {
            throw new InvalidInputException(OPERATION + ": there is no layer " + layer + " among " + layers.size());
        }
        if (options.hasOffset()) {
            throw new InvalidInputException(
                    OPERATION + ": the positions say where the queries stand. Leave out the causal offset.");
        }
        DType type = queries.dtype();
        Types.require(OPERATION, queries.node(), type == DType.F32 || type.isHalf(), "queries of f32, f16 or bf16");
        Types.require(OPERATION, queries.node(), queries.rank() >= 3, "queries [heads, tokens, width]");
        Types.require(OPERATION, positions, positions.dtype().isInteger(), "integer positions");
    }

    /** Positions that the graph computes are checked only after they are written at, so a bad one must not spoil another token. */
    private static Node spareUnlessValid(GraphBuilder b, Node positions) {
        Node spare = b.broadcast(b.size(PLACES.minus(1)), positions.shape());
        return b.map(Fn.WHERE, Elementwise.withNumber(b, Fn.LT, positions, 0), spare, b.map(Fn.MIN, positions, spare));
    }

    /** Returns all keys as [heads, places, width]. */
    private Node writeKeys(Graph graph, CacheSlot slot, Node positions, Node keys) {
        GraphBuilder b = graph.builder();
        List<Size> elements = List.of(positions.dim(0), width);
        Node withinBlock = Elementwise.withNumber(b, Fn.AND, positions, BLOCK - 1);
        Node blockStart =
                Elementwise.withNumber(b, Fn.MUL, b.map(Fn.SUB, positions, withinBlock), (double) width.constant());
        Node first = b.expand(Reshaping.along(b, b.map(Fn.ADD, blockStart, withinBlock), 0, 2), elements);
        Node indices = b.map(Fn.ADD, first, Elementwise.withNumber(b, Fn.MUL, b.iota(elements, 1), BLOCK));
        Size count = Size.product(elements);
        Node all = write(
                graph, slot, b.reshape(indices, List.of(Size.ONE, count)), b.reshape(keys, List.of(heads, count)));
        Node blocks = b.reshape(all, List.of(heads, BLOCKS, width, Size.of(BLOCK)));
        return b.reshape(b.swapAxes(blocks, 2, 3), List.of(heads, PLACES, width));
    }

    private static Node write(Graph graph, CacheSlot slot, Node indices, Node updates) {
        GraphBuilder b = graph.builder();
        Node all = b.add(
                new Op.Scatter(1, Combiner.REPLACE),
                b.add(new Op.State(slot)),
                b.expand(indices, updates.shape()),
                updates);
        graph.recording().assign(slot, all);
        return all;
    }

    private static Node withoutLeadingUnits(GraphBuilder b, Node x, int rank) {
        int extra = Math.max(0, x.rank() - rank);
        return Size.product(x.shape().subList(0, extra)).is(1)
                ? b.reshape(x, x.shape().subList(extra, x.rank()))
                : x;
    }
}
