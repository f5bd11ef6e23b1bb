package dev.weft.text;

import dev.weft.Device;
import dev.weft.array.BlockFormat;
import dev.weft.array.DType;
import dev.weft.error.InvalidInputException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;
import org.jspecify.annotations.Nullable;

/**
 * How a language model is loaded: {@code LanguageModelOptions.defaults().quantise(BlockFormat.Q8_0)}. Each method returns
 * a changed copy.
 */
public final class LanguageModelOptions {
    Device device = Device.cpu();

    @Nullable
    BlockFormat format;

    @Nullable
    DType cacheType;

    int contextLength = Integer.MAX_VALUE;
    DoubleConsumer progress = share -> {};
    boolean readsTokenizer = true;

    @Nullable
    String chatTemplate;

    Map<String, Object> templateVariables = Map.of();

    private LanguageModelOptions() {}

    /** Returns the options that load a model as its files have it, for all cores of the CPU. */
    public static LanguageModelOptions defaults() {
        return new LanguageModelOptions();
    }

    /** Sets where the model runs. */
    public LanguageModelOptions device(Device where) {
        return with(copy -> copy.device = where);
    }

    /** Quantises the matrices that the files hold as floats. Those that are quantised already stay as they are. */
    public LanguageModelOptions quantise(BlockFormat blocks) {
        return with(copy -> copy.format = blocks);
    }

    /** Sets the type of cached keys and values. It is f16 for quantised weights and f32 for others unless set. */
    public LanguageModelOptions cacheType(DType type) {
        if (type != DType.F16 && type != DType.F32) {
            throw new InvalidInputException("a cache holds f16 or f32, not " + type);
        }
        return with(copy -> copy.cacheType = type);
    }

    /** Limits a prompt and its answer to fewer tokens than the model was made for, which bounds each cache. */
    public LanguageModelOptions contextLength(int tokens) {
        if (tokens < 1) {
            throw new InvalidInputException("the context must hold at least 1 token, not " + tokens);
        }
        return with(copy -> copy.contextLength = tokens);
    }

    /** Reports on the loading thread what share of the weights has been read, up to 1. */
    public LanguageModelOptions onProgress(DoubleConsumer listener) {
        return with(copy -> copy.progress = listener);
    }

    /** Sets the Jinja source of the chat template, in place of any that the model's files have. */
    public LanguageModelOptions chatTemplate(String source) {
        return with(copy -> copy.chatTemplate = source);
    }

    /** Gives the chat template a {@linkplain ChatTemplate#withVariable variable}, such as Qwen3's {@code enable_thinking}. */
    public LanguageModelOptions templateVariable(String name, Object value) {
        Map<String, Object> more = new HashMap<>(templateVariables);
        more.put(name, value);
        return with(copy -> copy.templateVariables = more);
    }

    /** Leaves the tokenizer unread, for a model that has none or that will only be given token ids. */
    public LanguageModelOptions withoutTokenizer() {
        return with(copy -> copy.readsTokenizer = false);
    }

    private LanguageModelOptions with(Consumer<LanguageModelOptions> change) {
        LanguageModelOptions copy = new LanguageModelOptions();
        copy.device = device;
        copy.format = format;
        copy.cacheType = cacheType;
        copy.contextLength = contextLength;
        copy.progress = progress;
        copy.readsTokenizer = readsTokenizer;
        copy.chatTemplate = chatTemplate;
        copy.templateVariables = templateVariables;
        change.accept(copy);
        return copy;
    }
}
