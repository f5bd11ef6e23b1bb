package dev.weft.text;

import dev.weft.text.internal.schema.ByteRule;
import dev.weft.text.internal.schema.JsonConstraint;
import dev.weft.text.internal.schema.SchemaCompiler;
import java.util.Set;

/**
 * A JSON schema that a model's answer must satisfy. It is immutable and thread-safe, so parse it once.
 *
 * <pre>{@code
 * JsonSchema schema = JsonSchema.parse("""
 *         {"type": "object", "properties": {"age": {"type": "integer", "minimum": 0}}, "required": ["age"]}""");
 * }</pre>
 *
 * <p>The model does not see the schema, so say in the prompt what its properties mean.
 */
public final class JsonSchema {
    private final String source;
    private final ByteRule grammar;

    private JsonSchema(String source) {
        this.source = source;
        this.grammar = SchemaCompiler.compile(source);
    }

    /**
     * Reads a schema from its JSON text.
     *
     * @throws dev.weft.error.UnsupportedModelException if it has a keyword that Weft does not enforce, which is named
     * @throws dev.weft.error.InvalidInputException if it is malformed, or no value satisfies it
     */
    public static JsonSchema parse(String json) {
        return new JsonSchema(json);
    }

    /** Returns the schema of any JSON object. */
    public static JsonSchema anyObject() {
        return parse("{\"type\": \"object\"}");
    }

    JsonConstraint constraint(Tokenizer tokenizer, Set<Integer> endTokens) {
        return new JsonConstraint(grammar, tokenizer.pipeline().tokenBytes(), endTokens);
    }

    /** Returns the schema's JSON text. */
    @Override
    public String toString() {
        return source;
    }
}
