package dev.weft.benchmarks;

import com.fasterxml.jackson.jr.ob.JSON;
import dev.weft.text.Tokenizer;
import java.io.File;
import java.io.IOException;
import java.util.List;

/** Weft's side of {@code tests/benchmarks/tokenizing.py}. */
public final class TokenizerTiming {
    private static final int ROUNDS = 8;

    private TokenizerTiming() {}

    /**
     * Takes a tokenizer and JSON files of texts. Prints the seconds to its first ids, and then for each file the seconds of
     * the best round and the number of tokens.
     */
    public static void main(String[] args) throws IOException {
        long start = System.nanoTime();
        Tokenizer.load(args[0]).ids("A cat sleeps.");
        System.out.println((System.nanoTime() - start) / 1e9);
        for (String file : List.of(args).subList(1, args.length)) {
            List<String> texts = JSON.std.listOfFrom(String.class, new File(file));
            long best = Long.MAX_VALUE;
            long tokens = 0;
            for (int round = 0; round < ROUNDS; round++) {
                // A new tokenizer remembers no words.
                Tokenizer tokenizer = Tokenizer.load(args[0]);
                start = System.nanoTime();
                tokens = texts.stream()
                        .mapToLong(text -> tokenizer.encode(text).size())
                        .sum();
                best = Math.min(best, System.nanoTime() - start);
            }
            System.out.println(best / 1e9 + " " + tokens);
        }
    }
}
