package dev.weft.cli.internal;

import dev.weft.Device;
import dev.weft.cli.internal.text.JsonReport;
import dev.weft.error.InvalidInputException;
import dev.weft.text.Completion;
import dev.weft.text.GenerationOptions;
import dev.weft.text.LanguageModel;
import dev.weft.text.LanguageModelOptions;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.Locale;
import java.util.function.Consumer;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "generate", description = "Have a language model continue a text, or answer it.")
final class GenerateCommand extends Subcommand {
    @Parameters(index = "0", paramLabel = "MODEL", description = LanguageModelLoading.MODEL)
    private Path path = Path.of("");

    @Parameters(index = "1", paramLabel = "PROMPT", description = "The text.")
    private String prompt = "";

    @Option(names = "--chat", description = "Take the text as a user's turn, in the model's chat template.")
    private boolean chat;

    @Option(names = "--json", description = "Print JSON, with the new text and its ids.")
    private boolean json;

    @Mixin
    private WritingOptions writing = new WritingOptions();

    @Mixin
    private LanguageModelLoading loading = new LanguageModelLoading();

    @Override
    int run(Device device, PrintWriter out) throws IOException {
        if (!chat && !writing.opening().isEmpty()) {
            throw new InvalidInputException("--system opens a conversation, so it needs --chat");
        }
        GenerationOptions options = writing.toGenerationOptions(out);
        Consumer<String> listener = json ? piece -> {} : WritingOptions.streamTo(out);
        try (LanguageModel model =
                loading.load(path, LanguageModelOptions.defaults().device(device), err())) {
            Completion completion = chat
                    ? model.chat(writing.opening()).send(prompt, options, listener)
                    : model.generate(prompt, options, listener);
            out.println(json ? toJson(completion) : "");
            notice(WritingOptions.summary(completion));
        }
        return ExitCode.OK;
    }

    private static JsonReport toJson(Completion completion) {
        return new JsonReport()
                .with("text", completion.text())
                .with("ids", completion.ids())
                .with("stop_reason", completion.stopReason().name().toLowerCase(Locale.ROOT))
                .with("prompt_tokens", completion.promptTokens());
    }
}
