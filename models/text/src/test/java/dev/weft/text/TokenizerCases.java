package dev.weft.text;

import dev.weft.text.internal.folder.Config;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Describes a tokenizer's results in the words of {@code tests/oracles/tokenizer_cases.py}. */
final class TokenizerCases {
    static final Path MINIATURES =
            Path.of(System.getProperty("weft.root"), "models/text/src/test/resources/tokenizers");

    private static final int PAIR_STEP = 5;
    private static final int PAIR_LENGTH = 25;

    private TokenizerCases() {}

    static List<String> miniatureNames() throws IOException {
        return List.copyOf(recorded().get("checksums").members().keySet());
    }

    static Config recorded() throws IOException {
        return Config.read(MINIATURES.resolve("expected.json"));
    }

    static Tokenizer miniature(String name) throws IOException {
        return Tokenizer.load(MINIATURES.resolve(name + ".json"));
    }

    static List<String> strings(Config array) {
        return array.elements().stream().map(Config::asString).toList();
    }

    /** Returns each text by itself, and then some pairs. */
    static List<List<String>> inputs(List<String> texts) {
        List<List<String>> inputs = new ArrayList<>();
        texts.forEach(text -> inputs.add(List.of(text)));
        for (int i = 0; i + 1 < texts.size(); i += PAIR_STEP) {
            inputs.add(texts.subList(i, i + 2));
        }
        return inputs;
    }

    static String describe(Tokenizer tokenizer, List<String> input) {
        Encoding encoding = input.size() == 1
                ? tokenizer.encode(input.get(0))
                : tokenizer.truncatedTo(PAIR_LENGTH).encode(input.get(0), input.get(1));
        int[] types = encoding.typeIds();
        StringJoiner tokens = new StringJoiner(" ");
        for (int i = 0; i < encoding.size(); i++) {
            String text = input.get(Math.max(0, encoding.sequence(i)));
            tokens.add(encoding.id(i) + ":" + types[i] + ":" + text.codePointCount(0, encoding.start(i)) + ":"
                    + text.codePointCount(0, encoding.end(i)) + ":" + encoding.word(i));
        }
        return tokens + "|" + tokenizer.decode(encoding.ids()) + "|"
                + tokenizer.decodeWithSpecialTokens(encoding.ids());
    }

    static String streamed(Tokenizer tokenizer, int[] ids) {
        TokenDecoder decoder = tokenizer.decoder();
        return IntStream.of(ids).mapToObj(decoder::add).collect(Collectors.joining()) + decoder.finish();
    }
}
