package dev.weft.text.internal.folder;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.jr.ob.JSON.Feature;
import dev.weft.error.InvalidInputException;
import dev.weft.error.UnsupportedModelException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.CharConversionException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * A value in one of a model's JSON files, which knows where it is and says so when it is not what is asked for. A null
 * counts as absent, as it does in Python.
 */
public final class Config {
    private static final JsonFactory JSON = JsonFactory.builder()
            // Python writes Infinity and NaN.
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .disable(JsonWriteFeature.WRITE_NAN_AS_STRINGS)
            // Every token of a vocabulary is a key, and interning them all is slow.
            .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
            // Buffers left on a server's thread would keep an undeployed application's classes loaded.
            .disable(JsonFactory.Feature.USE_THREAD_LOCAL_FOR_BUFFER_RECYCLING)
            .build();

    private final Path file;
    private final String place;
    private final @Nullable Object value;

    private Config(Path file, String place, @Nullable Object value) {
        this.file = file;
        this.place = place;
        this.value = value;
    }

    /** Takes the members of a file that are too large to hold as a tree. */
    @FunctionalInterface
    public interface BulkReader {
        /** Reads the value that the parser has just entered and returns true, or leaves it to the tree. */
        boolean read(String key, JsonParser parser) throws IOException;
    }

    /** Returns what stands for a file that is not there, all of whose members are absent. */
    public static Config absent(Path file) {
        return new Config(file, "", null);
    }

    /** Returns settings that a file holds in some other form than JSON. */
    public static Config of(Path file, Map<String, ?> members) {
        return new Config(file, "", members);
    }

    public static Config read(Path file) throws IOException {
        return read(file, (key, parser) -> false);
    }

    public static Config read(Path file, BulkReader bulk) throws IOException {
        return new Config(file, "", tree(Files.newInputStream(file), file.toString(), bulk));
    }

    /** Returns a JSON text as maps, lists, strings, numbers, booleans and nulls. A refusal calls it by the name. */
    public static @Nullable Object tree(String json, String name) {
        try {
            return tree(new ByteArrayInputStream(json.getBytes(StandardCharsets.UTF_8)), name, (key, parser) -> false);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static @Nullable Object tree(InputStream in, String name, BulkReader bulk) throws IOException {
        try (JsonParser parser = JSON.createParser(in)) {
            Object root = parse(parser, parser.nextToken(), bulk);
            if (parser.nextToken() != null) {
                throw new JsonParseException(parser, "it goes on after its end");
            }
            return root;
        } catch (JsonProcessingException e) {
            String line =
                    e.getLocation() == null ? "" : " at line " + e.getLocation().getLineNr();
            throw new InvalidInputException(name + " is not valid JSON" + line + ": " + e.getOriginalMessage(), e);
        } catch (CharConversionException e) {
            throw new InvalidInputException(name + " is not valid JSON: " + e.getMessage(), e);
        }
    }

    /** Returns the members of this object as plain values, in a new map. */
    public Map<String, Object> toMap() {
        Map<String, Object> members = new LinkedHashMap<>();
        ((Map<?, ?>) as(Map.class, "an object")).forEach((key, member) -> members.put((String) key, member));
        return members;
    }

    /** Returns plain values as indented JSON. */
    static byte[] toJson(Map<String, Object> members) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (JsonGenerator out = JSON.createGenerator(bytes).useDefaultPrettyPrinter()) {
            com.fasterxml
                    .jackson
                    .jr
                    .ob
                    .JSON
                    .std
                    .with(Feature.WRITE_NULL_PROPERTIES)
                    .write(members, out);
        }
        return bytes.toByteArray();
    }

    /** Returns a member of an object. It is absent if the object lacks it, or is absent itself. */
    public Config get(String key) {
        Object member = value == null ? null : as(Map.class, "an object").get(key);
        return new Config(file, place.isEmpty() ? key : place + "." + key, member);
    }

    public boolean isPresent() {
        return value != null;
    }

    public Optional<Config> optional() {
        return isPresent() ? Optional.of(this) : Optional.empty();
    }

    /** Returns this value, or the other if this is absent. */
    public Config or(Config other) {
        return isPresent() || !other.isPresent() ? this : other;
    }

    public boolean isList() {
        return value instanceof List;
    }

    public boolean isString() {
        return value instanceof String;
    }

    public String asString() {
        return as(String.class, "a string");
    }

    public String asString(String fallback) {
        return isPresent() ? asString() : fallback;
    }

    public boolean asBoolean(boolean fallback) {
        return isPresent() ? as(Boolean.class, "true or false") : fallback;
    }

    public double asDouble() {
        return as(Number.class, "a number").doubleValue();
    }

    public double asDouble(double fallback) {
        return isPresent() ? asDouble() : fallback;
    }

    public int asInt() {
        double number = asDouble();
        if (number != (int) number) {
            throw invalid("must be a whole number of 32 bits, not " + value);
        }
        return (int) number;
    }

    public int asInt(int fallback) {
        return isPresent() ? asInt() : fallback;
    }

    /** Returns a count or a size, which is at least 1. */
    public int asCount() {
        if (asInt() < 1) {
            throw invalid("must be at least 1, not " + value);
        }
        return asInt();
    }

    public int asCount(int fallback) {
        return isPresent() ? asCount() : fallback;
    }

    public OptionalInt asOptionalCount() {
        return isPresent() ? OptionalInt.of(asCount()) : OptionalInt.empty();
    }

    /** Returns the elements of an array, or none if it is absent. */
    public List<Config> elements() {
        List<Config> elements = new ArrayList<>();
        List<?> values = value == null ? List.of() : as(List.class, "an array");
        values.forEach(element -> elements.add(new Config(file, place + "[" + elements.size() + "]", element)));
        return elements;
    }

    /** Returns the members of an object in the file's order, or none if it is absent. */
    public Map<String, Config> members() {
        Map<String, Config> members = new LinkedHashMap<>();
        Map<?, ?> values = value == null ? Map.of() : as(Map.class, "an object");
        values.keySet().forEach(key -> members.put(key.toString(), get(key.toString())));
        return members;
    }

    /** Returns the refusal of this value, for a reason such as {@code must be even}. */
    public InvalidInputException invalid(String reason) {
        return new InvalidInputException(this + " " + reason);
    }

    /** Returns the refusal of a value that is valid, but that Weft does not implement. */
    public UnsupportedModelException unsupported(String wayOut) {
        return new UnsupportedModelException(this + " is " + value + ", which Weft does not implement. " + wayOut);
    }

    @Override
    public String toString() {
        return place.isEmpty() ? file.toString() : file + ": '" + place + "'";
    }

    private <T> T as(Class<T> type, String description) {
        if (!type.isInstance(value)) {
            throw invalid(value == null ? "is missing" : "must be " + description);
        }
        return type.cast(value);
    }

    private static @Nullable Object parse(JsonParser parser, @Nullable JsonToken token, BulkReader bulk)
            throws IOException {
        if (token == null) {
            throw new JsonParseException(parser, "it is empty");
        }
        if (token == JsonToken.START_OBJECT) {
            Map<String, @Nullable Object> members = new LinkedHashMap<>();
            for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
                JsonToken first = parser.nextToken();
                members.put(key, bulk.read(key, parser) ? null : parse(parser, first, bulk));
            }
            return members;
        }
        if (token == JsonToken.START_ARRAY) {
            List<@Nullable Object> elements = new ArrayList<>();
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                elements.add(parse(parser, parser.currentToken(), bulk));
            }
            return elements;
        }
        if (token.isNumeric()) {
            return parser.getNumberValue();
        }
        if (token.isBoolean()) {
            return parser.getBooleanValue();
        }
        return token == JsonToken.VALUE_NULL ? null : parser.getText();
    }
}
