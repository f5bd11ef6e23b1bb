package dev.weft.internal.io;

import dev.weft.internal.graph.GraphTemplate;

/** A template that a {@code .weft} file can hold. */
public interface RecordableTemplate extends GraphTemplate {
    TemplateRecord toRecord();
}
