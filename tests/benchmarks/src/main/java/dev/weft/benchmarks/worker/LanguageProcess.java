package dev.weft.benchmarks.worker;

import dev.weft.Device;
import dev.weft.text.LanguageModel;
import dev.weft.text.TokenSequence;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * A user's program with a language model. It takes the commands {@code first} and {@code bench} of {@code
 * llama/peer.cpp}, and prints the same. It also answers requests for its peak of resident memory and its cache's size.
 */
public final class LanguageProcess {
    public static final String PEAK = "peak";
    public static final String CACHE = "cache";

    private static final int LOGITS_COMPARED = 256;

    private LanguageProcess() {}

    public static void main(String[] arguments) throws IOException {
        LanguageModel model =
                LanguageModel.load(Path.of(arguments[1]), Device.cpu().threads(Integer.parseInt(arguments[2])));
        if (arguments[0].equals("first")) {
            first(model, arguments[3]);
            return;
        }
        model.warmUp(Duration.ofMinutes(1));
        serve(model, Integer.parseInt(arguments[3]));
    }

    private static void first(LanguageModel model, String text) {
        TokenSequence sequence = model.newSequence();
        sequence.append(model.tokenizer().ids(text));
        System.out.println(sequence.likeliest());
        for (float logit : Arrays.copyOf(sequence.logits(), LOGITS_COMPARED)) {
            System.out.println(logit);
        }
    }

    private static void serve(LanguageModel model, int capacity) throws IOException {
        TokenSequence sequence = model.newSequence();
        sequence.reserve(capacity);
        System.out.println("ready");
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String request = requests.readLine(); request != null; request = requests.readLine()) {
            String[] words = request.split(" ", -1);
            System.out.println(
                    switch (request) {
                        case PEAK -> (double) ColdProcess.readPeakResidentBytes();
                        case CACHE -> (double) sequence.cacheBytes();
                        default -> rate(model, sequence, Integer.parseInt(words[0]), Integer.parseInt(words[1]));
                    });
        }
    }

    private static double rate(LanguageModel model, TokenSequence sequence, int cached, int fresh) {
        sequence.append(arbitrary(Math.max(0, cached - sequence.size()), model));
        sequence.truncate(cached);
        long start = System.nanoTime();
        if (cached == 0) {
            sequence.append(arbitrary(fresh, model));
        }
        for (int token = 0; sequence.size() < cached + fresh; token = sequence.likeliest()) {
            sequence.append(token);
        }
        return fresh * 1e9 / (double) (System.nanoTime() - start);
    }

    private static int[] arbitrary(int count, LanguageModel model) {
        return IntStream.range(0, count)
                .map(i -> i * 7919 % model.vocabularySize())
                .toArray();
    }
}
