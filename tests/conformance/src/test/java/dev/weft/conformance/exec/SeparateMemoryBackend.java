package dev.weft.conformance.exec;

import dev.weft.Device;
import dev.weft.array.DType;
import dev.weft.error.InsufficientMemoryException;
import dev.weft.internal.backend.Backend;
import dev.weft.internal.backend.BoundStep;
import dev.weft.internal.backend.HostMemory;
import dev.weft.internal.backend.KernelSource;
import dev.weft.internal.backend.Lane;
import dev.weft.internal.backend.Memory;
import dev.weft.internal.backend.PreparedStep;
import dev.weft.internal.backend.StepRequest;
import dev.weft.internal.kernel.Kernel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The CPU's kernels behind a memory of its own, as on a GPU. It counts what the executor asks of it. */
final class SeparateMemoryBackend implements Backend, Memory {
    final AtomicInteger uploads = new AtomicInteger();
    final AtomicInteger downloads = new AtomicInteger();
    final AtomicInteger allocations = new AtomicInteger();
    final AtomicInteger compilations = new AtomicInteger();
    final AtomicInteger launches = new AtomicInteger();
    final AtomicInteger replays = new AtomicInteger();
    final AtomicLong liveBytes = new AtomicLong();
    volatile Runnable afterLaunch = () -> {};

    private final Backend cpu = Device.cpu().backend();

    private static final class Block {
        final long bytes;
        private @Nullable Object array;

        Block(DType dtype, long count) {
            bytes = count * dtype.bytes();
            array = HostMemory.INSTANCE.allocate(dtype, count);
        }

        static Object open(Object buffer) {
            return Objects.requireNonNull(((Block) buffer).array, "a buffer was used after it was freed");
        }
    }

    private final class Stream implements Lane {
        final Lane inner = cpu.openLane();

        @Nullable
        List<Runnable> recording;

        void enqueue(Runnable work) {
            if (recording != null) {
                recording.add(work);
            } else {
                work.run();
            }
        }

        @Override
        public void upload(Object array, Object buffer) {
            inner.upload(array, Block.open(buffer));
        }

        @Override
        public void download(Object buffer, Object array) {
            inner.download(Block.open(buffer), array);
        }

        @Override
        public void copy(Object source, long from, Object target, long to, DType dtype, long count) {
            enqueue(() -> inner.copy(Block.open(source), from, Block.open(target), to, dtype, count));
        }

        @Override
        public Replay record(Runnable work) {
            List<Runnable> recorded = new ArrayList<>();
            recording = recorded;
            work.run();
            recording = null;
            return new Replay() {
                @Override
                public void launch() {
                    replays.incrementAndGet();
                    recorded.forEach(Runnable::run);
                }

                @Override
                public void close() {
                    recorded.clear();
                }
            };
        }
    }

    @Override
    public KernelSource source(Kernel kernel) {
        return cpu.source(kernel);
    }

    @Override
    public void connect() {
        cpu.connect();
    }

    @Override
    public Memory memory() {
        return this;
    }

    @Override
    public List<PreparedStep> prepare(List<StepRequest> steps) {
        compilations.incrementAndGet();
        List<StepRequest> unpacked = steps.stream()
                .map(step -> new StepRequest(step.kernel(), Map.of()))
                .toList();
        return cpu.prepare(unpacked).stream().map(this::wrap).toList();
    }

    private PreparedStep wrap(PreparedStep step) {
        return arguments -> {
            BoundStep bound = step.bind(arguments);
            return (lane, buffers) -> {
                Stream stream = (Stream) lane;
                Object[] captured = buffers.clone();
                stream.enqueue(() -> {
                    bound.launch(
                            stream.inner,
                            Arrays.stream(captured).map(Block::open).toArray());
                    launches.incrementAndGet();
                    afterLaunch.run();
                });
            };
        };
    }

    @Override
    public Lane openLane() {
        return new Stream();
    }

    @Override
    public long maxElements() {
        return 1 << 28;
    }

    @Override
    public long capacityBytes() {
        return 64 << 20;
    }

    @Override
    public Object allocate(DType dtype, long count) {
        if (liveBytes.get() + count * dtype.bytes() > capacityBytes()) {
            throw new InsufficientMemoryException("the device is full");
        }
        Block block = new Block(dtype, count);
        allocations.incrementAndGet();
        liveBytes.addAndGet(block.bytes);
        return block;
    }

    @Override
    public void free(Object buffer) {
        Block.open(buffer);
        ((Block) buffer).array = null;
        liveBytes.addAndGet(-((Block) buffer).bytes);
    }

    @Override
    public void upload(Object array, Object buffer) {
        uploads.incrementAndGet();
        HostMemory.INSTANCE.upload(array, Block.open(buffer));
    }

    @Override
    public void download(Object buffer, Object array) {
        downloads.incrementAndGet();
        HostMemory.INSTANCE.download(Block.open(buffer), array);
    }
}
