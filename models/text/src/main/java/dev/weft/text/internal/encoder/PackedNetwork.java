package dev.weft.text.internal.encoder;

import static dev.weft.shape.Axis.AXIS_0;
import static dev.weft.shape.Axis.AXIS_1;

import dev.weft.Device;
import dev.weft.Graph;
import dev.weft.Program;
import dev.weft.Tensor2;
import dev.weft.array.NdArray;
import dev.weft.shape.Dim;
import dev.weft.text.internal.encoder.EncoderAxes.Label;
import dev.weft.text.internal.folder.ModelFolder;
import dev.weft.text.internal.folder.ModelWeights;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.OptionalInt;

/** An architecture of Weft's own, which runs texts of any lengths end to end. */
final class PackedNetwork implements EncoderNetwork {
    /** Enough rows to repay reading the weights, and few enough that a layer's values stay in the cache. */
    private static final int BATCH_TOKENS = 1024;

    private static final String OUTPUT = "rows";

    private final EncoderArchitecture architecture;
    private final Program program;
    private final boolean rowPerText;
    private final int width;

    private PackedNetwork(EncoderArchitecture architecture, Program program, boolean rowPerText, int width) {
        this.architecture = architecture;
        this.program = program;
        this.rowPerText = rowPerText;
        this.width = width;
    }

    static PackedNetwork load(ModelFolder folder, EncoderArchitecture architecture, EncoderOutput output, Device device)
            throws IOException {
        Graph graph = new Graph();
        PackedTexts texts = PackedTexts.declare(graph);
        ModelWeights weights = folder.weights();
        WeightScope model = new WeightScope(
                graph,
                new EncoderParameters(
                        (name, shape) -> EncoderParameters.pretrained(weights, architecture.prefix(), name, shape)),
                "");
        WeightScope encoder = model.at(architecture.prefix());
        Tensor2<?, ?> rows = switch (output) {
            case TOKEN_STATES, ANY_STATES -> architecture.states(encoder, texts, texts.everyToken());
            case FIRST_STATE -> architecture.states(encoder, texts, texts.firstOfEachText());
            case TEXT_LOGITS -> architecture.textLogits(model, encoder, texts, labels(folder));
            case TOKEN_LOGITS -> architecture.tokenLogits(model, encoder, texts, labels(folder));
        };
        graph.output(OUTPUT, rows);
        boolean rowPerText = !rows.dim(AXIS_0).equals(texts.tokens());
        return new PackedNetwork(architecture, graph.compile(device), rowPerText, (int)
                rows.dim(AXIS_1).length());
    }

    private static Dim<Label> labels(ModelFolder folder) throws IOException {
        return Dim.of(LabelNames.of(folder.config()).size());
    }

    @Override
    public int width() {
        return width;
    }

    @Override
    public OptionalInt positions() {
        return OptionalInt.of(architecture.positions());
    }

    @Override
    public List<List<Integer>> batches(List<TokenIds> texts) {
        List<List<Integer>> batches = new ArrayList<>();
        int tokens = BATCH_TOKENS;
        for (int index = 0; index < texts.size(); index++) {
            if (tokens >= BATCH_TOKENS) {
                batches.add(new ArrayList<>());
                tokens = 0;
            }
            batches.get(batches.size() - 1).add(index);
            tokens += texts.get(index).size();
        }
        return batches;
    }

    @Override
    public float[][] run(List<TokenIds> batch) {
        NdArray result = program.run(PackedTexts.pack(batch, architecture)).get(OUTPUT);
        float[] values = (float[]) Objects.requireNonNull(result).data();
        float[][] rows = new float[batch.size()][];
        for (int index = 0, start = 0; index < rows.length; index++) {
            int end = start + width * (rowPerText ? 1 : batch.get(index).size());
            rows[index] = Arrays.copyOfRange(values, start, end);
            start = end;
        }
        return rows;
    }

    @Override
    public void warmUp(List<TokenIds> batch) {
        program.warmUp(PackedTexts.pack(batch, architecture));
    }

    @Override
    public void close() {
        program.close();
    }
}
