package dev.weft.internal.io;

import dev.weft.array.NdArray;
import java.util.Map;

/**
 * A {@link dev.weft.internal.graph.GraphTemplate} as data, for a {@code .weft} file.
 *
 * @param format names the {@link TemplateReader} that restores it
 * @param description plain values, as {@link Json} has them
 */
public record TemplateRecord(String format, Map<String, Object> description, Map<String, NdArray> arrays) {}
