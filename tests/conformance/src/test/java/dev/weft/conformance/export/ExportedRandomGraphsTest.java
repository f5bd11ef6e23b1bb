package dev.weft.conformance.export;

import dev.weft.conformance.Conformance;
import dev.weft.conformance.random.RandomGraphs;
import java.nio.file.Path;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** Runs exported random graphs in ONNX Runtime, every other one with its optimisations on. */
class ExportedRandomGraphsTest {
    @TestFactory
    Stream<DynamicTest> agreeWithTheReference(@TempDir Path folder) {
        return LongStream.iterate(Long.getLong(Conformance.SEED, 0), seed -> seed + 1)
                .mapToObj(RandomGraphs::draw)
                .filter(ExportTrials::isExportable)
                .limit(Long.getLong("weft.export.graphs", 40))
                .map(trial -> DynamicTest.dynamicTest(
                        "graph " + trial.seed(),
                        () -> ExportTrials.assertAgrees(
                                "graph " + trial.seed(), trial, folder, trial.seed() % 2 == 0)));
    }
}
