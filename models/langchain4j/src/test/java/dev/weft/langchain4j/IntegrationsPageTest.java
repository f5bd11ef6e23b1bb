package dev.weft.langchain4j;

import dev.weft.conformance.manual.ManualPage;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class IntegrationsPageTest {
    @Test
    void examplesRun(@TempDir Path folder) throws Exception {
        ManualPage.read(Path.of(System.getProperty("weft.root"), "docs", "integrations.md"))
                .runExamples(folder);
    }
}
