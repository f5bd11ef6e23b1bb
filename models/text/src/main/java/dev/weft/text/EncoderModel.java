package dev.weft.text;

import dev.weft.Device;
import dev.weft.error.InvalidInputException;
import dev.weft.text.internal.encoder.EncoderNetwork;
import dev.weft.text.internal.encoder.EncoderOutput;
import dev.weft.text.internal.encoder.TokenIds;
import dev.weft.text.internal.folder.Background;
import dev.weft.text.internal.folder.Config;
import dev.weft.text.internal.folder.ModelFolder;
import dev.weft.text.internal.sentence.EncoderSettings;
import dev.weft.text.internal.tokenizer.TokenizerFiles;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;

/** A tokenizer and the network that it feeds, which the embedder, the reranker and the classifier all run. */
final class EncoderModel implements AutoCloseable {
    /** So many tokens are read ahead of the network, which bounds the memory of a call. */
    private static final int WINDOW_TOKENS = 1 << 15;

    /** The length of nearly all encoders, for an ONNX file that comes with no settings. */
    private static final int USUAL_MAX_TOKENS = 512;

    /** The words of the longest text in a warm-up. */
    private static final int LONGEST_PRACTICE = 200;

    private static final int QUERY_TOKENS = 20;

    /** Makes the results of one batch. */
    interface Finisher<R> {
        /** Takes for each text its place in the call, its tokens, and the network's rows. */
        List<R> finish(List<Integer> places, List<Encoding> encodings, float[][] rows);
    }

    private final Tokenizer tokenizer;
    private final EncoderNetwork network;
    private final boolean lowerCase;
    private final int maxTokens;

    private EncoderModel(Tokenizer tokenizer, EncoderNetwork network, boolean lowerCase, int maxTokens) {
        this.tokenizer = tokenizer;
        this.network = network;
        this.lowerCase = lowerCase;
        this.maxTokens = maxTokens;
    }

    static EncoderModel load(ModelFolder folder, EncoderOutput output, Device device) throws IOException {
        EncoderSettings settings = EncoderSettings.read(folder);
        Background<Tokenizer> reading = Background.start("weft-tokenizer", () -> loadTokenizer(folder));
        EncoderNetwork network = EncoderNetwork.load(folder, output, device);
        try {
            return new EncoderModel(
                    reading.get(), network, settings.lowerCase(), maxTokens(folder, settings, network.positions()));
        } catch (IOException | RuntimeException e) {
            network.close();
            throw e;
        }
    }

    static int maxTokens(ModelFolder folder, EncoderSettings settings, OptionalInt positions) throws IOException {
        OptionalInt stated = settings.maxTokens().isPresent() ? settings.maxTokens() : tokenizerLimit(folder);
        return IntStream.concat(stated.stream(), positions.stream()).min().orElse(USUAL_MAX_TOKENS);
    }

    static Tokenizer loadTokenizer(ModelFolder folder) throws IOException {
        Optional<String> exported = TokenizerFiles.hasVocabulary(folder)
                ? Optional.empty()
                : folder.find("tokenizer.json", "tokenizer.json");
        return exported.isPresent()
                ? Tokenizer.load(folder.file(exported.get()))
                : new Tokenizer(TokenizerFiles.read(folder));
    }

    /**
     * The length in tokenizer.json does not count, as it is merely the one that was last asked for. A tokenizer with no
     * limit states one of 1e30.
     */
    private static OptionalInt tokenizerLimit(ModelFolder folder) throws IOException {
        return folder.optionalConfig("tokenizer_config.json").stream()
                .map(config -> config.get("model_max_length"))
                .filter(limit -> limit.asDouble(Double.POSITIVE_INFINITY) <= Integer.MAX_VALUE)
                .mapToInt(Config::asCount)
                .findAny();
    }

    /** Returns the tokenizer, which cuts nothing. */
    Tokenizer tokenizer() {
        return tokenizer;
    }

    int width() {
        return network.width();
    }

    int maxTokens() {
        return maxTokens;
    }

    EncoderModel withMaxTokens(int count) {
        int least = tokenizer.encode("").size() + 1;
        int most = network.positions().orElse(Integer.MAX_VALUE);
        if (count < least || count > most) {
            throw new InvalidInputException("withMaxTokens: this model takes at least " + least + " tokens"
                    + (network.positions().isPresent() ? " and at most " + most : "") + ", not " + count);
        }
        return new EncoderModel(tokenizer, network, lowerCase, count);
    }

    Encoding encode(String text) {
        return tokenizer.truncatedTo(maxTokens).encode(cased(text));
    }

    Encoding encode(String first, String second) {
        return tokenizer.truncatedTo(maxTokens).encode(cased(first), cased(second));
    }

    /** Runs a batch of texts of many lengths, and then a short one alone, as products of few rows have their own code. */
    void warmUp() {
        int[] ids = encode("text ".repeat(LONGEST_PRACTICE)).ids();
        List<TokenIds> texts = IntStream.iterate(ids.length, length -> length > 0, length -> length * 3 / 4)
                .mapToObj(length -> new TokenIds(Arrays.copyOf(ids, length), new int[length]))
                .toList();
        network.warmUp(network.batches(texts).get(0).stream().map(texts::get).toList());
        network.warmUp(texts.stream()
                .filter(text -> text.size() <= QUERY_TOKENS)
                .limit(1)
                .toList());
    }

    /** Runs the network on each input, and returns the results in their order. */
    <T, R> List<R> run(List<T> inputs, Function<T, Encoding> encode, Finisher<R> finisher) {
        List<R> results = new ArrayList<>(inputs.size());
        for (Iterator<T> rest = inputs.iterator(); rest.hasNext(); ) {
            List<Encoding> window = new ArrayList<>();
            for (int tokens = 0; tokens < WINDOW_TOKENS && rest.hasNext(); ) {
                int place = results.size() + window.size();
                T input = rest.next();
                if (input == null) {
                    throw new InvalidInputException("text " + place + " is null");
                }
                Encoding encoding = encode.apply(input);
                if (encoding.size() == 0) {
                    throw new InvalidInputException(
                            "text " + place + " has no tokens, and this model adds none. Leave out empty texts.");
                }
                window.add(encoding);
                tokens += encoding.size();
            }
            results.addAll(runWindow(results.size(), window, finisher));
        }
        return Collections.unmodifiableList(results);
    }

    private <R> Collection<R> runWindow(int start, List<Encoding> window, Finisher<R> finisher) {
        List<TokenIds> texts = window.stream()
                .map(encoding -> new TokenIds(encoding.ids(), encoding.typeIds()))
                .toList();
        Map<Integer, R> results = new TreeMap<>();
        for (List<Integer> batch : network.batches(texts)) {
            float[][] rows = network.run(batch.stream().map(texts::get).toList());
            List<Integer> places = batch.stream().map(index -> start + index).toList();
            List<R> finished =
                    finisher.finish(places, batch.stream().map(window::get).toList(), rows);
            for (int i = 0; i < batch.size(); i++) {
                results.put(batch.get(i), finished.get(i));
            }
        }
        return results.values();
    }

    private String cased(String text) {
        return lowerCase ? text.toLowerCase(Locale.ROOT) : text;
    }

    @Override
    public void close() {
        network.close();
    }
}
