package dev.weft.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;

/** What one command printed and returned. */
record Outcome(int exitCode, String out, String err) {
    static Outcome of(Object... args) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        String[] words = Arrays.stream(args).map(Object::toString).toArray(String[]::new);
        int exitCode = Main.run(new PrintWriter(out, true), new PrintWriter(err, true), words);
        return new Outcome(exitCode, out.toString(), err.toString());
    }

    static Outcome ofSuccess(Object... args) {
        Outcome outcome = of(args);
        assertThat(outcome.exitCode).as(outcome.err).isZero();
        return outcome;
    }

    void assertRefused(String... causes) {
        assertThat(exitCode).as(err).isEqualTo(2);
        assertThat(err).startsWith("weft: ").contains(causes).doesNotContain("Exception", "\tat ");
        assertThat(out).isEmpty();
    }

    /** Returns each scalar of the JSON on stdout under its pointer, such as {@code /kernels/0/name}. */
    Map<String, String> json() throws IOException {
        Map<String, String> scalars = new LinkedHashMap<>();
        try (JsonParser json = new JsonFactory().createParser(out)) {
            while (json.nextToken() != null) {
                if (json.currentToken().isScalarValue()) {
                    scalars.put(json.getParsingContext().pathAsPointer().toString(), json.getText());
                }
            }
        }
        return scalars;
    }
}
