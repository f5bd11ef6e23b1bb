package dev.weft.benchmarks.work;

import java.util.List;

/** These stand apart from their problem, so that listing the rows loads no class that a baseline may lack. */
final class FineTuningRows {
    private static final double TARGET = 1.3;

    static final List<BenchmarkRow> ALL = List.of(
            row("tune-minilm", "fine-tuning step, MiniLM 16x64", false),
            row("lora-gpt2", "LoRA step, GPT-2 4x128", true));

    private FineTuningRows() {}

    private static BenchmarkRow row(String id, String title, boolean decoder) {
        return new BenchmarkRow(id, RowGroup.FINE_TUNING, title, TARGET, 0, () -> FineTuningStep.of(decoder));
    }
}
