package dev.weft.internal.io;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.util.MinimalPrettyPrinter;
import java.io.IOException;

/** Gives each element of the two outer levels of a JSON text a line of its own. */
final class JsonOutline extends MinimalPrettyPrinter {
    private static final long serialVersionUID = 1L;
    private static final int OUTLINED_LEVELS = 2;

    @Override
    public void beforeObjectEntries(JsonGenerator generator) throws IOException {
        separate(generator, "", "", 0);
    }

    @Override
    public void beforeArrayValues(JsonGenerator generator) throws IOException {
        separate(generator, "", "", 0);
    }

    @Override
    public void writeObjectFieldValueSeparator(JsonGenerator generator) throws IOException {
        generator.writeRaw(": ");
    }

    @Override
    public void writeObjectEntrySeparator(JsonGenerator generator) throws IOException {
        separate(generator, ",", ", ", 0);
    }

    @Override
    public void writeArrayValueSeparator(JsonGenerator generator) throws IOException {
        separate(generator, ",", ", ", 0);
    }

    @Override
    public void writeEndObject(JsonGenerator generator, int entries) throws IOException {
        close(generator, entries, "}");
    }

    @Override
    public void writeEndArray(JsonGenerator generator, int values) throws IOException {
        close(generator, values, "]");
    }

    private static void close(JsonGenerator generator, int elements, String bracket) throws IOException {
        if (elements > 0) {
            separate(generator, "", "", -1);
        }
        generator.writeRaw(generator.getOutputContext().getNestingDepth() == 1 ? bracket + "\n" : bracket);
    }

    private static void separate(JsonGenerator generator, String endOfLine, String inline, int indentChange)
            throws IOException {
        int depth = generator.getOutputContext().getNestingDepth();
        generator.writeRaw(depth > OUTLINED_LEVELS ? inline : endOfLine + "\n" + "  ".repeat(depth + indentChange));
    }
}
