package dev.weft.text;

import dev.weft.text.internal.decoder.StoredDecoder;
import dev.weft.text.internal.folder.ModelFolder;
import dev.weft.text.internal.folder.ModelWeights;
import dev.weft.text.internal.generation.GenerationAdvice;
import dev.weft.text.internal.gguf.GgufFile;
import dev.weft.text.internal.tokenizer.GgufVocabulary;
import dev.weft.text.internal.tokenizer.TokenizerFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.Callable;

/** The parts of a language model, whether one GGUF file or a folder holds them. */
record LanguageModelFiles(StoredDecoder decoder, GenerationAdvice advice, Callable<Tokenizer> tokenizer) {
    static LanguageModelFiles open(Path model) throws IOException {
        Optional<Path> gguf = Files.isRegularFile(model) ? Optional.of(model) : findGguf(model);
        if (gguf.isPresent()) {
            return ofGguf(gguf.get());
        }
        ModelFolder folder = ModelFolder.open(model);
        return new LanguageModelFiles(
                StoredDecoder.of(folder),
                GenerationAdvice.of(folder),
                () -> new Tokenizer(TokenizerFiles.read(folder)));
    }

    /** Returns a path that names a GGUF file, or the one such model of a folder that has no safetensors. */
    private static Optional<Path> findGguf(Path model) throws IOException {
        if (GgufFile.isNamed(model)) {
            return Optional.of(model);
        }
        ModelFolder folder = ModelFolder.open(model);
        return ModelWeights.exist(folder, "") ? Optional.empty() : GgufFile.findIn(folder);
    }

    private static LanguageModelFiles ofGguf(Path path) throws IOException {
        GgufFile file = GgufFile.open(path);
        return new LanguageModelFiles(
                StoredDecoder.of(file),
                GenerationAdvice.ofGguf(file.settings()),
                () -> new Tokenizer(GgufVocabulary.read(file)));
    }
}
