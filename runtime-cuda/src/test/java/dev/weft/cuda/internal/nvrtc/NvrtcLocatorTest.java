package dev.weft.cuda.internal.nvrtc;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NvrtcLocatorTest {
    @TempDir
    Path root;

    @Test
    void prefersTheNewestVersionThatTheDriverLoads() throws IOException {
        String toolkit = create("cuda/lib64/libnvrtc.so.12");
        String wheel12 = create("venv/lib/python3.12/site-packages/nvidia/cuda_nvrtc/lib/libnvrtc.so.12");
        String wheel13 = create("python/lib/python3.13/dist-packages/nvidia/cu13/lib/libnvrtc.so.13");
        create("python/bin/python3");
        NvrtcLocator locator = new NvrtcLocator(
                Map.of("CUDA_HOME", root + "/cuda", "VIRTUAL_ENV", root + "/venv", "PATH", root + "/python/bin"), null);

        assertThat(locator.candidates(13))
                .containsSubsequence("libnvrtc.so.13", wheel13, toolkit, "libnvrtc.so.12", wheel12);
        assertThat(locator.candidates(12)).startsWith(toolkit).noneMatch(name -> name.endsWith(".13"));
    }

    @Test
    void looksOnlyWhereTheUserSays() throws IOException {
        create("cuda/lib64/libnvrtc.so.13");
        String chosen = create("mine/lib/libnvrtc.so.12");
        for (String place : List.of(chosen, root + "/mine/lib", root + "/mine")) {
            Map<String, String> environment = Map.of("CUDA_HOME", root + "/cuda", "WEFT_NVRTC", place);
            assertThat(new NvrtcLocator(environment, null).candidates(13)).containsExactly(chosen);
            assertThat(new NvrtcLocator(environment, root + "/nowhere").candidates(13))
                    .isEmpty();
        }
    }

    private String create(String name) throws IOException {
        Path file = root.resolve(name);
        Files.createDirectories(file.getParent());
        return Files.createFile(file).toString();
    }
}
