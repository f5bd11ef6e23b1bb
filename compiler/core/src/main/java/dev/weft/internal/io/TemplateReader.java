package dev.weft.internal.io;

import dev.weft.internal.graph.GraphTemplate;

/** Restores templates of one format. Implementations are found through {@link java.util.ServiceLoader}. */
public interface TemplateReader {
    String format();

    /** Returns the template. The record comes from a file, so nothing in it can be trusted. */
    GraphTemplate read(TemplateRecord recorded);
}
