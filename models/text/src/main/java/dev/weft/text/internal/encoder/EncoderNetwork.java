package dev.weft.text.internal.encoder;

import dev.weft.Device;
import dev.weft.error.UnsupportedModelException;
import dev.weft.text.internal.folder.ModelFolder;
import dev.weft.text.internal.folder.ModelWeights;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/** A compiled model that maps the tokens of each text to rows of numbers. It is thread-safe. */
public interface EncoderNetwork extends AutoCloseable {
    /** Compiles a folder's model: from its safetensors if Weft has the architecture, and otherwise from its ONNX file. */
    static EncoderNetwork load(ModelFolder folder, EncoderOutput output, Device device) throws IOException {
        if (!(folder.has("config.json") && ModelWeights.exist(folder, ""))) {
            Optional<String> onnx = OnnxNetwork.find(folder);
            if (onnx.isPresent()) {
                return OnnxNetwork.load(folder, onnx.get(), output, device);
            }
        }
        EncoderArchitecture architecture;
        try {
            architecture = EncoderArchitecture.of(folder.config());
        } catch (UnsupportedModelException e) {
            return OnnxNetwork.load(folder, OnnxNetwork.find(folder).orElseThrow(() -> e), output, device);
        }
        return PackedNetwork.load(folder, architecture, output, device);
    }

    /** Returns the length of a row. */
    int width();

    /** Returns the most tokens that a text may have, if the model says. */
    OptionalInt positions();

    /** Divides texts, none of which is empty, into batches that run well. Each batch lists the indices of its texts. */
    List<List<Integer>> batches(List<TokenIds> texts);

    /** Runs one batch, and returns for each text its rows, one after another. */
    float[][] run(List<TokenIds> batch);

    /** Repeats one batch until the program stops getting faster. */
    void warmUp(List<TokenIds> batch);

    @Override
    void close();
}
