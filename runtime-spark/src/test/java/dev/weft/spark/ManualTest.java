package dev.weft.spark;

import dev.weft.conformance.manual.ManualPage;
import dev.weft.io.WeftFile;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** The examples of docs/spark.md, whose {@code getOrCreate} finds the cluster's session. */
@ExtendWith(Cluster.Shared.class)
class ManualTest {
    @Test
    void examplesRun(Cluster cluster, @TempDir Path folder) throws Exception {
        WeftFile.write(folder.resolve("classifier.weft"), Features.classifier());
        Features.rows(cluster.spark().range(0, 100, 1, 2)).createOrReplaceTempView("examples");
        ManualPage.read(Path.of(System.getProperty("weft.root"), "docs", "spark.md"))
                .runExamples(folder);
    }
}
