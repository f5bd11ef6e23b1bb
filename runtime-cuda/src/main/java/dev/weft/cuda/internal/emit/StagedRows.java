package dev.weft.cuda.internal.emit;

import dev.weft.internal.kernel.RowSplitter;
import dev.weft.internal.kernel.Var;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Few long rows, cut into chunks that many blocks reduce or scan at once, with further launches to join the chunks. */
final class StagedRows {
    /** With more blocks than this, rows alone keep enough of a GPU busy. */
    private static final int MOST_BLOCKS = 64;

    /** With fewer columns to a thread, the further launches would cost more than they save. */
    private static final int FEWEST_COLUMNS_PER_THREAD = 256;

    private static final int CHUNK_COLUMNS = 8192;

    /** Interleaved teams are smaller, since a block holds several rows. */
    private static final int INTERLEAVED_CHUNK_COLUMNS = 1024;

    private final Size extent;
    private final long chunkLength;
    private final int slotCount;
    private final int sizeCount;
    private final RowSplitter splitter;
    private final List<KernelVariants> stages;

    StagedRows(RowEmitter rows, int slotCount, int sizeCount, int architecture) {
        this.extent = rows.kernel().columns().get(0).extent();
        this.chunkLength = chunkLength(rows);
        this.slotCount = slotCount;
        this.sizeCount = sizeCount;
        splitter = new RowSplitter(rows.kernel(), slotCount, sizeCount, chunkLength);
        stages = splitter.stages().stream()
                .map(stage -> new KernelVariants(stage.kernel(), architecture))
                .toList();
    }

    static boolean paysOff(RowEmitter rows, Sizes sizes) {
        List<Var> columns = rows.kernel().columns();
        long blocks = rows.blocks(sizes);
        return blocks > 0
                && blocks <= MOST_BLOCKS
                && sizes.count(columns) / rows.layout().teamSize(sizes) >= FEWEST_COLUMNS_PER_THREAD
                && sizes.value(columns.get(0).extent()) >= 2 * chunkLength(rows);
    }

    /** Returns the steps of the outermost column loop in a chunk. */
    private static long chunkLength(RowEmitter rows) {
        List<Var> columns = rows.kernel().columns();
        long perStep = Math.max(1, Sizes.TYPICAL.count(columns.subList(1, columns.size())));
        return Math.max(1, (rows.layout().isInterleaved() ? INTERLEAVED_CHUNK_COLUMNS : CHUNK_COLUMNS) / perStep);
    }

    CudaKernel.Work plan(long[] arguments) {
        long steps = Sizes.of(arguments).value(extent);
        Sizes full = withChunks(arguments, RowSplitter.fullChunks(steps, chunkLength));
        Sizes last = withChunks(arguments, RowSplitter.lastChunk(steps, chunkLength));
        List<Launch> launches = new ArrayList<>();
        for (int i = 0; i < stages.size(); i++) {
            stages.get(i).launch(full).ifPresent(launches::add);
            if (splitter.stages().get(i).overChunks()) {
                stages.get(i).launch(last).ifPresent(launches::add);
            }
        }
        long[] temporaryBytes = splitter.temporaries().stream()
                .mapToLong(temporary -> full.value(temporary.count())
                        * temporary.buffer().dtype().bytes())
                .toArray();
        return new CudaKernel.Work(launches, slotCount, temporaryBytes);
    }

    private Sizes withChunks(long[] arguments, long[] chunking) {
        long[] all = Arrays.copyOf(arguments, sizeCount + chunking.length);
        System.arraycopy(chunking, 0, all, sizeCount, chunking.length);
        return Sizes.of(all);
    }
}
