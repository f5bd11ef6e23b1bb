package dev.weft.text;

import java.time.Duration;
import java.util.List;

/**
 * What a language model wrote.
 *
 * @param text the new text, which is all that was streamed
 * @param ids the new tokens, with any that ended the text or spelled a stop string
 * @param stopReason why there is no more
 * @param promptTokens the tokens that the model read, in a conversation those of earlier turns too
 * @param cachedTokens how many of those were in the cache already, and so cost nothing
 * @param prefillTime the time that reading the other tokens took, which also gives the first new one
 * @param decodeTime the time for the new tokens after the first
 */
public record Completion(
        String text,
        List<Integer> ids,
        StopReason stopReason,
        int promptTokens,
        int cachedTokens,
        Duration prefillTime,
        Duration decodeTime) {}
