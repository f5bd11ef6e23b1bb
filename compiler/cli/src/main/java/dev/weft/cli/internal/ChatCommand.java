package dev.weft.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.Device;
import dev.weft.cli.internal.text.TextProgress;
import dev.weft.error.BadRequestException;
import dev.weft.text.Completion;
import dev.weft.text.Conversation;
import dev.weft.text.GenerationOptions;
import dev.weft.text.LanguageModel;
import dev.weft.text.LanguageModelOptions;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "chat",
        description = {
            "Talk with a language model.",
            "Each line of the input is a turn. /new starts again, and /quit or the end of the input ends."
        })
final class ChatCommand extends Subcommand {
    @Parameters(index = "0", paramLabel = "MODEL", description = LanguageModelLoading.MODEL)
    private Path path = Path.of("");

    @Mixin
    private WritingOptions writing = new WritingOptions();

    @Mixin
    private LanguageModelLoading loading = new LanguageModelLoading();

    @Override
    int run(Device device, PrintWriter out) throws IOException {
        GenerationOptions options = writing.toGenerationOptions(out);
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        try (LanguageModel model =
                loading.load(path, LanguageModelOptions.defaults().device(device), err())) {
            Conversation conversation = model.chat(writing.opening());
            boolean refused = false;
            for (String line = ask(in); line != null && !line.equals("/quit") && !out.checkError(); line = ask(in)) {
                if (line.equals("/new")) {
                    conversation.close();
                    conversation = model.chat(writing.opening());
                } else if (!line.isEmpty()) {
                    refused |= !answer(conversation, line, options, out);
                }
            }
            return refused ? ExitCode.USAGE : ExitCode.OK;
        }
    }

    private @Nullable String ask(BufferedReader in) throws IOException {
        if (TextProgress.isTerminal()) {
            err().print("> ");
            err().flush();
        }
        String line = in.readLine();
        return line == null ? null : line.strip();
    }

    /** A turn that is refused should not cost the loaded model and the turns before it. */
    private boolean answer(Conversation conversation, String message, GenerationOptions options, PrintWriter out) {
        try {
            Completion completion = conversation.send(message, options, WritingOptions.streamTo(out));
            out.println();
            notice(WritingOptions.summary(completion));
            return true;
        } catch (BadRequestException e) {
            notice(e.getMessage() + " Type /new to start again.");
            return false;
        }
    }
}
