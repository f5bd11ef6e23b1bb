package dev.weft.cuda.internal.emit;

import dev.weft.internal.kernel.RowSplitter;
import dev.weft.internal.kernel.RowSplitter.Stage;
import dev.weft.internal.kernel.RowSplitter.Temporary;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A kernel whose long loop is cut into chunks for many blocks to work on, with further launches to join the chunks. */
final class Stages {
    /**
     * How a kernel is cut. Its stages take the further size arguments that {@link RowSplitter} describes.
     *
     * @param extent that of the loop that is cut
     */
    record Split(Size extent, long chunkLength, List<Stage> stages, List<Temporary> temporaries) {}

    private final Split split;
    private final int slotCount;
    private final int sizeCount;
    private final List<KernelVariants> kernels;

    Stages(Splitter splitter, int slotCount, int sizeCount, int architecture) {
        this.slotCount = slotCount;
        this.sizeCount = sizeCount;
        split = splitter.split(slotCount, sizeCount);
        kernels = split.stages().stream()
                .map(stage -> new KernelVariants(stage.kernel(), architecture))
                .toList();
    }

    LaunchPlanner.Work plan(long[] arguments) {
        long steps = LaunchSizes.of(arguments).value(split.extent());
        LaunchSizes full = withChunks(arguments, RowSplitter.fullChunks(steps, split.chunkLength()));
        LaunchSizes last = withChunks(arguments, RowSplitter.lastChunk(steps, split.chunkLength()));
        List<GridLaunch> launches = new ArrayList<>();
        for (int i = 0; i < kernels.size(); i++) {
            kernels.get(i).launch(full).ifPresent(launches::add);
            if (split.stages().get(i).overChunks()) {
                kernels.get(i).launch(last).ifPresent(launches::add);
            }
        }
        long[] temporaryBytes = split.temporaries().stream()
                .mapToLong(temporary -> full.value(temporary.count())
                        * temporary.buffer().dtype().bytes())
                .toArray();
        return new LaunchPlanner.Work(launches, slotCount, temporaryBytes);
    }

    private LaunchSizes withChunks(long[] arguments, long[] chunking) {
        long[] all = Arrays.copyOf(arguments, sizeCount + chunking.length);
        System.arraycopy(chunking, 0, all, sizeCount, chunking.length);
        return LaunchSizes.of(all);
    }
}
