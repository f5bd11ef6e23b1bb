package dev.weft.langchain4j;

import dev.langchain4j.model.output.TokenUsage;
import dev.weft.text.TokenCount;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The tokens that a model read, and those that were cut off because they exceed its length. */
public final class WeftTokenUsage extends TokenUsage {
    private final int droppedTokenCount;

    WeftTokenUsage(TokenCount count) {
        this(new TokenUsage(count.used()), count.dropped());
    }

    private WeftTokenUsage(TokenUsage read, int droppedTokenCount) {
        super(read.inputTokenCount(), read.outputTokenCount(), read.totalTokenCount());
        this.droppedTokenCount = droppedTokenCount;
    }

    /** Returns how many tokens the model did not see. */
    public int droppedTokenCount() {
        return droppedTokenCount;
    }

    @Override
    public WeftTokenUsage add(@Nullable TokenUsage other) {
        if (other == null) {
            return this;
        }
        int dropped = other instanceof WeftTokenUsage weft ? weft.droppedTokenCount : 0;
        return new WeftTokenUsage(plain(this).add(plain(other)), droppedTokenCount + dropped);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof WeftTokenUsage usage
                && super.equals(usage)
                && droppedTokenCount == usage.droppedTokenCount;
    }

    @Override
    public int hashCode() {
        return Objects.hash(super.hashCode(), droppedTokenCount);
    }

    /** The base class leaves a sum to whichever side is a subclass, so it must be given neither. */
    private static TokenUsage plain(TokenUsage usage) {
        return new TokenUsage(usage.inputTokenCount(), usage.outputTokenCount(), usage.totalTokenCount());
    }
}
