package dev.weft.onnx.internal.lower;

import dev.weft.internal.graph.GraphBuilder;

/** The builder of a model's graph, and what is known of its nodes. */
public record LoweringContext(
        GraphBuilder builder,
        StaticValues statics,
        DataSizes dataSizes,
        HalfWidening widening,
        WholeFloats wholeFloats,
        RandomStreams randomStreams,
        Guesses guesses) {

    public static LoweringContext of(GraphBuilder builder, Assumptions assumptions, Guesses guesses) {
        StaticValues statics = new StaticValues(builder, assumptions);
        return new LoweringContext(
                builder,
                statics,
                new DataSizes(builder, statics),
                new HalfWidening(builder),
                new WholeFloats(builder),
                new RandomStreams(),
                guesses);
    }
}
