package dev.weft.cuda.internal.nvrtc;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CubinCacheTest {
    private static final int LIMIT = 10_000;

    private final AtomicInteger compilations = new AtomicInteger();

    @TempDir
    Path folder;

    @Test
    void compilesEachKeyOnceAcrossProcesses() {
        for (String key : List.of("a", "b", "a", "b")) {
            assertThat(get(new CubinCache(folder, LIMIT), key)).isEqualTo(cubin(key));
        }
        assertThat(compilations).hasValue(2);
    }

    @Test
    void replacesDamagedEntries() throws IOException {
        CubinCache cache = new CubinCache(folder, LIMIT);
        get(cache, "other");
        Path other = files().get(0);
        byte[] foreign = Files.readAllBytes(other);
        Files.delete(other);
        get(cache, "a");
        Path entry = files().get(0);
        byte[] sound = Files.readAllBytes(entry);
        byte[] flipped = sound.clone();
        flipped[500] ^= 1;

        for (byte[] damaged :
                List.of(new byte[0], Arrays.copyOf(sound, 7), Arrays.copyOf(sound, 600), flipped, foreign)) {
            Files.write(entry, damaged);
            assertThat(get(cache, "a")).isEqualTo(cubin("a"));
            assertThat(entry).hasBinaryContent(sound);
        }
    }

    @Test
    void dropsTheLeastRecentlyUsedAndNothingElse() throws IOException {
        Path usersFile = Files.writeString(folder.resolve("notes.txt"), "mine");
        CubinCache cache = new CubinCache(folder, LIMIT);
        for (int i = 0; i < 40; i++) {
            for (Path file : files()) {
                Files.setLastModifiedTime(
                        file,
                        FileTime.fromMillis(Files.getLastModifiedTime(file).toMillis() - 2000));
            }
            get(cache, "favourite");
            get(cache, "key " + i);
            assertThat(files().stream()
                            .mapToLong(file -> file.toFile().length())
                            .sum())
                    .isLessThanOrEqualTo(LIMIT);
        }
        assertThat(compilations).hasValue(41);
        assertThat(usersFile).hasContent("mine");
    }

    @Test
    void concurrentWritersAndEvictionsNeverGiveAWrongEntry() {
        ExecutorService threads = Executors.newFixedThreadPool(4);
        List<CompletableFuture<Void>> writers = IntStream.range(0, 4)
                .mapToObj(writer -> CompletableFuture.runAsync(
                        () -> {
                            CubinCache cache = new CubinCache(folder, LIMIT);
                            for (int i = 0; i < 100; i++) {
                                assertThat(get(cache, "key " + i % 15)).isEqualTo(cubin("key " + i % 15));
                            }
                        },
                        threads))
                .toList();
        threads.shutdown();
        writers.forEach(CompletableFuture::join);
    }

    @Test
    void worksWithoutAWritableFolder() throws IOException {
        Path notAFolder = Files.createFile(folder.resolve("file"));
        assertThat(get(new CubinCache(notAFolder, LIMIT), "a")).isEqualTo(cubin("a"));
    }

    private byte[] get(CubinCache cache, String key) {
        return cache.get(key, () -> {
            compilations.incrementAndGet();
            return cubin(key);
        });
    }

    private static byte[] cubin(String key) {
        byte[] bytes = new byte[1000];
        new Random(key.hashCode()).nextBytes(bytes);
        return bytes;
    }

    private List<Path> files() throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.toList();
        }
    }
}
