package dev.weft.text.internal.jinja;

/** Why a template cannot be read or rendered. {@link JinjaTemplate} adds the line, and makes it one of Weft's errors. */
final class TemplateFault extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** Whether Jinja itself would have gone on. */
    final boolean unsupported;

    TemplateFault(String reason) {
        this(reason, false);
    }

    private TemplateFault(String reason, boolean unsupported) {
        super(reason);
        this.unsupported = unsupported;
    }

    static TemplateFault unsupported(String feature) {
        return new TemplateFault("it uses " + feature + ", which Weft does not implement", true);
    }
}
