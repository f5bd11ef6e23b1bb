package dev.weft.text.internal.sentence;

import dev.weft.text.internal.folder.Config;
import dev.weft.text.internal.folder.ModelFolder;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;

/**
 * What sentence-transformers records about a model's encoder.
 *
 * @param lowerCase whether a text is put in lower case before it is tokenized
 * @param maxTokens where a text is cut
 */
public record EncoderSettings(boolean lowerCase, OptionalInt maxTokens) {
    public static final EncoderSettings NONE = new EncoderSettings(false, OptionalInt.empty());

    /** Early releases named the file after the architecture. */
    private static final List<String> FILE_KINDS =
            List.of("bert", "roberta", "distilbert", "camembert", "albert", "xlm-roberta", "xlnet");

    private static final List<String> UNIMPLEMENTED =
            List.of("query_length", "document_length", "query_expansion", "tokenizer_name_or_path");

    /** Each holds settings that take the place of those in the model's other files. */
    private static final List<String> OVERRIDES =
            List.of("config_args", "config_kwargs", "tokenizer_args", "processor_kwargs", "processing_kwargs");

    private static final Set<String> HARMLESS_OVERRIDES = Set.of("trust_remote_code", "padding_side", "use_fast");

    private static final String WAY_OUT =
            "Remove it, and state the setting in the model's other files or by withMaxTokens.";

    public static EncoderSettings read(ModelFolder folder) throws IOException {
        for (String kind : FILE_KINDS) {
            Optional<Config> file = folder.optionalConfig("sentence_" + kind + "_config.json");
            if (file.isPresent()) {
                return of(file.get());
            }
        }
        return NONE;
    }

    private static EncoderSettings of(Config config) {
        for (String key : UNIMPLEMENTED) {
            if (config.get(key).isPresent()) {
                throw config.get(key).unsupported(WAY_OUT);
            }
        }
        for (String key : OVERRIDES) {
            config.get(key).members().forEach((name, setting) -> {
                if (setting.isPresent() && !HARMLESS_OVERRIDES.contains(name)) {
                    throw setting.unsupported(WAY_OUT);
                }
            });
        }
        return new EncoderSettings(
                config.get("do_lower_case").asBoolean(false),
                config.get("max_seq_length").asOptionalCount());
    }
}
