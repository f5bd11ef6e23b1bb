package dev.weft.cli.internal;

import dev.weft.cli.internal.text.Quantities;
import dev.weft.cli.internal.text.TextProgress;
import dev.weft.error.InvalidInputException;
import dev.weft.text.TokenCount;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** What the commands share that give a list of texts to a pretrained model. */
abstract class TextsCommand extends Subcommand {
    static final String TEXTS_HELP = "The texts. Put -- before them if one starts with a hyphen.";

    /** The progress bar moves after so many texts. */
    private static final int CHUNK = 128;

    private static final Pattern BREAKS = Pattern.compile("[\\s\\p{Cc}]+");

    @Parameters(index = "0", paramLabel = "MODEL", description = "A model's folder, or its name in the hub's cache.")
    Path model = Path.of("");

    @Option(
            names = "--texts",
            paramLabel = "FILE",
            description = "Read the texts from a file: one on each line,%nor a .json array of strings.")
    @Nullable
    Path textsFile;

    /** Returns the texts of the command line, or else those of the file. */
    final List<String> texts(List<String> arguments) throws IOException {
        if (arguments.isEmpty() == (textsFile == null)) {
            throw new InvalidInputException("give either some texts or --texts FILE");
        }
        return textsFile == null ? arguments : TextsFile.read(textsFile, this::notice);
    }

    /** Works through the texts a chunk at a time, and shows the progress if that takes long. */
    final <R> List<R> withProgress(List<String> texts, Function<List<String>, List<R>> work) {
        TextProgress progress = new TextProgress(err(), texts.size());
        List<R> results = new ArrayList<>();
        for (int start = 0; start < texts.size(); start += CHUNK) {
            results.addAll(work.apply(texts.subList(start, Math.min(start + CHUNK, texts.size()))));
            progress.reached(results.size());
        }
        return results;
    }

    final void noticeCuts(List<TokenCount> counts, int maxTokens) {
        int[] cut = IntStream.range(0, counts.size())
                .filter(index -> counts.get(index).truncated())
                .toArray();
        if (cut.length > 0) {
            notice("cut " + Quantities.count(cut.length, "text") + " at the model's " + maxTokens
                    + " tokens, first number " + (cut[0] + 1));
        }
    }

    /** Returns a text for a table: on one line, and with no character that a terminal would obey. */
    static String oneLine(String text) {
        return BREAKS.matcher(text).replaceAll(" ");
    }
}
