package dev.weft.gpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.cuda.internal.driver.CudaException;
import dev.weft.cuda.internal.driver.CudaStream;
import dev.weft.cuda.internal.driver.DeviceMemory;
import dev.weft.cuda.internal.driver.Gpu;
import dev.weft.cuda.internal.driver.LoadedKernel;
import dev.weft.cuda.internal.driver.PinnedMemory;
import dev.weft.cuda.internal.nvrtc.Nvrtc;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Plants faults in a small kernel, to show that the emulation would notice them in a generated one. */
class EmulatorTest {
    static final String KERNEL = "planted";

    private static final int COUNT = 64;
    private static final String REVERSE = """
            struct alignas(16) Four { int at[4]; };
            extern "C" __global__ void planted(int* values) {
                __shared__ int copy[64];
                const int i = threadIdx.x;
                copy[i] = i;
                __syncthreads(); // filled
                const int mirrored = copy[63 - i];
                __syncthreads(); // read
                copy[i] = 0;
                values[i] = mirrored;
            }
            """;

    private Gpu gpu;

    @BeforeEach
    void open() {
        Emulator.require();
        gpu = Gpu.open(0);
    }

    @Test
    void runsTheSoundKernel() {
        assertThat(run(REVERSE))
                .containsExactly(
                        IntStream.range(0, COUNT).map(i -> COUNT - 1 - i).toArray());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            __syncthreads(); // filled | ;                                     | missing barrier
            __syncthreads(); // read   | ;                                     | missing barrier
            __syncthreads(); // filled | if (i < 32) __syncthreads();          | barrier
            values[i] = mirrored       | values[i + 1] = mirrored              | out-of-bounds store
            values[i] = mirrored       | values[i] = values[-1]                | out-of-bounds load
            copy[63 - i]               | copy[64 - i]                          | out-of-bounds
            values[i] = mirrored       | values[i / 2] = mirrored              | race
            values[i] = mirrored       | if (i == 1) *(Four*) (values + 1) = {} | misaligned store
            values[i] = mirrored       | values[i] = i * 100000000             | signed overflow
            """)
    void catches(String sound, String faulty, String complaint) {
        assertThat(REVERSE).contains(sound);
        assertThatThrownBy(() -> run(REVERSE.replace(sound, faulty)))
                .isInstanceOf(CudaException.class)
                .hasMessageContaining(complaint);
    }

    private int[] run(String source) {
        byte[] image = Nvrtc.load(gpu.cudaMajorVersion())
                .compile(KERNEL, source, Nvrtc.options(80))
                .cubin();
        int bytes = COUNT * Integer.BYTES;
        try (LoadedKernel kernel = LoadedKernel.load(gpu, image, KERNEL);
                DeviceMemory values = DeviceMemory.allocate(gpu, bytes);
                PinnedMemory host = PinnedMemory.allocate(gpu, bytes);
                CudaStream stream = CudaStream.create(gpu)) {
            stream.launch(kernel, 1, COUNT, new DeviceMemory[] {values}, new long[0]);
            stream.download(values, 0, host, 0, bytes);
            stream.synchronize();
            int[] result = new int[COUNT];
            host.view(0, bytes).asIntBuffer().get(result);
            return result;
        }
    }
}
