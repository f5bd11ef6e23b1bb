package dev.weft.internal.host;

import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.graph.HostStep;
import dev.weft.internal.io.JsonValue;
import dev.weft.internal.io.Refusals;
import java.util.List;

/** A step that is ready to run, on any number of threads. Texts come and go as codes. */
@FunctionalInterface
public interface HostOperation {
    List<NdArray> apply(List<NdArray> operands, Lexicon lexicon);

    /** Checks a step, which may come from a file, and compiles its patterns. */
    static HostOperation of(HostStep step) {
        HostStep.Operation operation = step.operation();
        JsonValue settings = new JsonValue(step.settings(), "the step");
        try {
            if (step.operands().size() != operation.operandCount
                    || step.results().size() != operation.resultCount) {
                throw new InvalidInputException(
                        "it must have " + operation.operandCount + " inputs and " + operation.resultCount + " outputs");
            }
            return switch (operation) {
                case JOIN -> TextMaps::join;
                case MATCH -> TextMaps.match(settings);
                case NORMALISE -> new TextNormaliser(settings);
                case SPLIT -> new DelimiterSplitter(settings);
                case TOKENISE -> new PatternTokeniser(settings);
                case COUNT_NGRAMS -> new NgramCounter(settings);
                case PARSE -> TextCasts.parse(settings);
                case FORMAT -> TextCasts::format;
            };
        } catch (InvalidInputException e) {
            throw Refusals.locate(step.origin(), e);
        }
    }
}
