package dev.weft.samples.embed;

import dev.weft.error.InvalidInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds a model's two files in the layouts that downloads come in. */
record ModelFolder(Path model, Path tokenizer) {
    static final String WHERE_TO_GET_ONE = """
            To get a model, download onnx/model.onnx and tokenizer.json into one folder, from
            https://huggingface.co/sentence-transformers/all-MiniLM-L6-v2""";

    static ModelFolder find(Path folder) throws IOException {
        if (!Files.isDirectory(folder)) {
            throw new InvalidInputException(folder + ": no such folder.\n" + WHERE_TO_GET_ONE);
        }
        List<Path> files = new ArrayList<>();
        for (Path place : List.of(folder, folder.resolve("onnx"))) {
            if (Files.isDirectory(place)) {
                try (Stream<Path> listing = Files.list(place)) {
                    listing.sorted().forEach(files::add);
                }
            }
        }
        return new ModelFolder(
                choose(folder, files, List.of("model.onnx"), ".onnx"),
                choose(folder, files, List.of("tokenizer.json", "vocab.txt"), "tokenizer.json"));
    }

    /** Returns the file with the first of the usual names, or else the only one with the ending. */
    private static Path choose(Path folder, List<Path> files, List<String> usualNames, String ending) {
        List<Path> others =
                files.stream().filter(file -> file.toString().endsWith(ending)).toList();
        return usualNames.stream()
                .flatMap(name -> files.stream().filter(file -> file.endsWith(name)))
                .findFirst()
                .or(() -> others.size() == 1 ? Optional.of(others.get(0)) : Optional.empty())
                .orElseThrow(() -> new InvalidInputException(
                        folder + " has no " + String.join(" or ", usualNames) + ".\n" + WHERE_TO_GET_ONE));
    }
}
