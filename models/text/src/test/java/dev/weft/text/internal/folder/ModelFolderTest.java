package dev.weft.text.internal.folder;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Graph;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.io.Safetensors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ModelFolderTest {
    private static final NdArray PAIR = NdArray.of(new float[] {1, 2}, 2);

    @TempDir
    Path folder;

    @Test
    void theCacheIsWhereTheHubsClientHasIt() {
        assertThat(root(Map.of("HOME", "/h"))).isEqualTo(Path.of("/h/.cache/huggingface/hub"));
        assertThat(root(Map.of("XDG_CACHE_HOME", "/x", "HF_HOME", ""))).isEqualTo(Path.of("/x/huggingface/hub"));
        assertThat(root(Map.of("HOME", "/h", "XDG_CACHE_HOME", "/x", "HF_HOME", "~/f")))
                .isEqualTo(Path.of("/h/f/hub"));
        assertThat(root(Map.of("HF_HOME", "/f", "HF_HUB_CACHE", "/c"))).isEqualTo(Path.of("/c"));
    }

    @Test
    void aNameLeadsToTheMainBranchOrToTheCommandThatDownloadsIt() throws IOException {
        Path repository = folder.resolve("models--some--model");
        Path snapshot = Files.createDirectories(repository.resolve("snapshots/abc"));
        Files.writeString(Files.createDirectory(repository.resolve("refs")).resolve("main"), "abc");
        HubCache cache = new HubCache(folder);

        ModelFolder model = ModelFolder.open(Path.of("some/model"), cache);
        assertThat(model.path()).isEqualTo(snapshot);
        assertThat(ModelFolder.open(repository, cache).path()).isEqualTo(snapshot);
        assertThatThrownBy(model::config).hasMessageEndingWith("hf download some/model config.json");
        assertThatThrownBy(() -> ModelFolder.open(Path.of("some/other"), cache))
                .hasMessageEndingWith("hf download some/other");
        assertThatThrownBy(() -> ModelFolder.open(folder.resolve("absent"), cache))
                .hasMessageEndingWith("no such folder");
    }

    @Test
    void settingsAreReadAsPythonAndWindowsWriteThem() throws IOException {
        Files.writeString(
                folder.resolve("config.json"),
                "\uFEFF{\"a\": {\"b\": [3, null]},\r\n\"huge\": 1000000000000000019884624838656, \"far\": Infinity}");
        Config config = ModelFolder.open(folder).config();

        assertThat(config.get("a").get("b").elements())
                .extracting(each -> each.asInt(7))
                .containsExactly(3, 7);
        assertThat(config.get("huge").asDouble()).isEqualTo(1e30);
        assertThat(config.get("far").asDouble()).isInfinite();
        assertThatThrownBy(() -> config.get("a").get("c").asInt())
                .hasMessageEndingWith("config.json: 'a.c' is missing");
        assertThatThrownBy(() -> config.get("a").asString()).hasMessageEndingWith("'a' must be a string");
    }

    @Test
    void shardsOfAnyWidthAndTiedNamesGiveTheirWeights() throws IOException {
        NdArray narrow = NdArray.of(DType.BF16, new short[] {0x4040, 0x4080}, 2);
        Safetensors.write(folder.resolve("one.safetensors"), Map.of("a", PAIR), Map.of("tied", "a"));
        Safetensors.write(folder.resolve("two.safetensors"), Map.of("b", narrow, "c", PAIR));
        Files.writeString(
                folder.resolve("model.safetensors.index.json"),
                "{\"weight_map\": {\"a\": \"one.safetensors\", \"b\": \"two.safetensors\"}}");
        ModelWeights weights = ModelFolder.open(folder).weights();

        Graph graph = new Graph();
        graph.output(
                "sum",
                weights.constant("tied", 2)
                        .in(graph)
                        .cast(DType.F32)
                        .add(weights.constant("b", 2).in(graph).cast(DType.F32)));
        assertThat(graph.compile().run(Map.of()).get("sum").toFloatArray()).containsExactly(4, 6);
        assertThatThrownBy(() -> weights.constant("a", 3)).hasMessageContaining("'a' has the shape [2]");
        assertThatThrownBy(() -> weights.constant("d", 2)).hasMessageContaining("no weight 'd'");
    }

    @Test
    void aDamagedFileIsNamedWithTheWayOut() throws IOException {
        ModelFolder model = ModelFolder.open(folder);
        Path weights = folder.resolve("model.safetensors");
        Files.writeString(folder.resolve("config.json"), "{\"a\": [1,");
        assertThatThrownBy(model::config).hasMessageContainingAll("config.json is not valid JSON", "again");

        Files.createFile(folder.resolve("pytorch_model.bin"));
        assertThatThrownBy(model::weights).hasMessageContainingAll("pytorch_model.bin", "save it again");

        Files.writeString(weights, "version https://git-lfs.github.com/spec/v1\n");
        assertThatThrownBy(model::weights).hasMessageContainingAll("model.safetensors", "git lfs pull");

        Safetensors.write(weights, Map.of("a", PAIR));
        Files.write(weights, Arrays.copyOf(Files.readAllBytes(weights), (int) Files.size(weights) - 1));
        assertThatThrownBy(model::weights).hasMessageContainingAll("model.safetensors", "truncated", "again");
    }

    private static Path root(Map<String, String> environment) {
        return HubCache.of(environment).root();
    }
}
