package dev.weft.cli.internal;

import dev.weft.Device;
import dev.weft.text.Encoding;
import dev.weft.text.Tokenizer;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "tokenize", description = "Show the tokens of texts, uncut and with the model's special ones.")
final class TokenizeCommand extends TextsCommand {
    @Parameters(index = "1..*", paramLabel = "TEXT", description = TEXTS_HELP)
    private List<String> arguments = new ArrayList<>();

    @Option(names = "--json", description = "Print an array of ids for each text.")
    private boolean json;

    @Override
    int run(Device device, PrintWriter out) throws IOException {
        List<String> texts = texts(arguments);
        Tokenizer tokenizer = Tokenizer.load(model);
        List<String> shown = withProgress(
                texts,
                chunk -> chunk.stream()
                        .map(tokenizer::encode)
                        .map(encoding -> json ? Arrays.toString(encoding.ids()) : describe(encoding))
                        .toList());
        out.println(json ? "[\n  " + String.join(",\n  ", shown) + "\n]" : String.join("\n", shown));
        return ExitCode.OK;
    }

    private static String describe(Encoding encoding) {
        return IntStream.range(0, encoding.size())
                .mapToObj(index -> oneLine(encoding.token(index)) + ":" + encoding.id(index))
                .collect(Collectors.joining(" "));
    }
}
