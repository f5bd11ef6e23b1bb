package dev.weft.text.internal.encoder;

import dev.weft.Device;
import dev.weft.Graph;
import dev.weft.Program;
import dev.weft.TensorSpec;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.error.InsufficientMemoryException;
import dev.weft.error.InvalidInputException;
import dev.weft.error.UnsupportedModelException;
import dev.weft.onnx.Onnx;
import dev.weft.text.internal.folder.Config;
import dev.weft.text.internal.folder.ModelFolder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.IntStream;

/** A model of any architecture, from its ONNX file. A batch holds texts of one length, so it needs no padding. */
final class OnnxNetwork implements EncoderNetwork {
    private static final int BATCH_TOKENS = 1024;
    private static final List<String> INPUTS = List.of("input_ids", "attention_mask", "token_type_ids", "position_ids");

    /** These count positions from beyond the padding token's, so their tables have more rows than a text has tokens. */
    private static final Set<String> LIKE_ROBERTA = Set.of(
            "roberta",
            "roberta-prelayernorm",
            "xlm-roberta",
            "xlm-roberta-xl",
            "camembert",
            "data2vec-text",
            "ibert",
            "longformer",
            "luke",
            "mpnet",
            "xmod");

    private final Program program;
    private final String output;
    private final OptionalInt positions;
    private final int firstPosition;
    private final boolean oneAtATime;
    private final int width;

    private OnnxNetwork(Path file, Program program, EncoderOutput wanted, Optional<Config> config) {
        this.program = program;
        this.firstPosition = config.map(OnnxNetwork::firstPosition).orElse(0);
        this.positions = config
                .flatMap(all -> all.get("max_position_embeddings").optional())
                .stream()
                .mapToInt(rows -> rows.asCount() - firstPosition)
                .findAny();
        this.oneAtATime = checkInputs(file, program)[0] == 1;
        // Exports often leave the shapes of their outputs open, so a run has to tell.
        TokenIds probe = new TokenIds(new int[2], new int[2]);
        Map<String, NdArray> outputs = program.allocateOutputs(inputs(List.of(probe)));
        this.output = chooseOutput(file, outputs, wanted);
        this.width = (int) Objects.requireNonNull(outputs.get(output)).dim(-1);
    }

    /** Returns the name of the folder's ONNX file: one of the usual two, or else the only one. */
    static Optional<String> find(ModelFolder folder) throws IOException {
        return folder.find("model.onnx", ".onnx");
    }

    static OnnxNetwork load(ModelFolder folder, String name, EncoderOutput output, Device device) throws IOException {
        Path file = folder.file(name);
        Optional<Config> config = folder.optionalConfig("config.json");
        return new OnnxNetwork(file, read(folder, file).compile(device), output, config);
    }

    private static int firstPosition(Config config) {
        boolean shifted = config.get("model_type")
                .optional()
                .map(Config::asString)
                .filter(LIKE_ROBERTA::contains)
                .isPresent();
        return shifted ? config.get("pad_token_id").asInt(1) + 1 : 0;
    }

    private static Graph read(ModelFolder folder, Path file) throws IOException {
        try {
            return Onnx.load(file);
        } catch (UnsupportedModelException | InsufficientMemoryException e) {
            throw e;
        } catch (InvalidInputException e) {
            throw folder.damaged(e);
        }
    }

    /** Returns the shape of the ids, once it is clear that the model takes a batch of texts and nothing else. */
    private static long[] checkInputs(Path file, Program program) {
        TensorSpec ids = program.inputs().get("input_ids");
        if (ids == null || !INPUTS.containsAll(program.inputs().keySet())) {
            throw new UnsupportedModelException(
                    file + " takes " + program.inputs().keySet()
                            + ", but an encoder takes input_ids and at most " + INPUTS.subList(1, INPUTS.size())
                            + ". Export it for feature extraction or classification, with no cache.");
        }
        long[] shape = ids.shape();
        if (shape.length != 2 || shape[0] > 1 || shape[1] >= 0) {
            throw new UnsupportedModelException(file + " takes " + ids
                    + ", but texts have many lengths. Export it with dynamic axes for the batch and the sequence.");
        }
        return shape;
    }

    private static String chooseOutput(Path file, Map<String, NdArray> outputs, EncoderOutput wanted) {
        List<String> usual = switch (wanted) {
            case TOKEN_STATES, FIRST_STATE -> List.of("last_hidden_state", "token_embeddings");
            case ANY_STATES -> List.of("sentence_embedding", "last_hidden_state", "token_embeddings");
            case TEXT_LOGITS, TOKEN_LOGITS -> List.of("logits");
        };
        Set<Integer> ranks = switch (wanted) {
            case TOKEN_STATES, TOKEN_LOGITS -> Set.of(3);
            case TEXT_LOGITS -> Set.of(2);
            case FIRST_STATE, ANY_STATES -> Set.of(3, 2);
        };
        String first = outputs.keySet().iterator().next();
        String name = usual.stream().filter(outputs::containsKey).findFirst().orElse(first);
        boolean logitsForStates = name.equals("logits") && !usual.contains(name);
        if (logitsForStates
                || !ranks.contains(Objects.requireNonNull(outputs.get(name)).rank())) {
            Map<String, String> types = new LinkedHashMap<>();
            outputs.forEach((output, value) -> types.put(output, value.describe()));
            throw new UnsupportedModelException(
                    file + " gives " + types + ", but this task needs " + usual.get(0) + ". Export it for this task.");
        }
        return name;
    }

    @Override
    public int width() {
        return width;
    }

    @Override
    public OptionalInt positions() {
        return positions;
    }

    @Override
    public List<List<Integer>> batches(List<TokenIds> texts) {
        List<List<Integer>> batches = new ArrayList<>();
        Map<Integer, List<Integer>> openByLength = new HashMap<>();
        for (int index = 0; index < texts.size(); index++) {
            int length = texts.get(index).size();
            List<Integer> batch = openByLength.get(length);
            if (batch == null || oneAtATime || batch.size() * length >= BATCH_TOKENS) {
                batch = new ArrayList<>();
                batches.add(batch);
                openByLength.put(length, batch);
            }
            batch.add(index);
        }
        return batches;
    }

    @Override
    public float[][] run(List<TokenIds> batch) {
        float[] values =
                Objects.requireNonNull(program.run(inputs(batch)).get(output)).toFloatArray();
        int each = values.length / batch.size();
        float[][] rows = new float[batch.size()][];
        Arrays.setAll(rows, index -> Arrays.copyOfRange(values, index * each, (index + 1) * each));
        return rows;
    }

    @Override
    public void warmUp(List<TokenIds> batch) {
        program.warmUp(inputs(batch));
    }

    private Map<String, NdArray> inputs(List<TokenIds> batch) {
        Map<String, NdArray> inputs = new HashMap<>();
        program.inputs().forEach((name, declared) -> {
            IntStream values = batch.stream().flatMapToInt(text -> switch (name) {
                case "input_ids" -> Arrays.stream(text.ids());
                case "token_type_ids" -> Arrays.stream(text.types());
                case "position_ids" -> IntStream.range(firstPosition, firstPosition + text.size());
                default -> IntStream.range(0, text.size()).map(any -> 1);
            });
            long[] shape = {batch.size(), batch.get(0).size()};
            inputs.put(
                    name,
                    declared.dtype() == DType.I32
                            ? NdArray.of(values.toArray(), shape)
                            : NdArray.of(values.asLongStream().toArray(), shape));
        });
        return inputs;
    }

    @Override
    public void close() {
        program.close();
    }
}
