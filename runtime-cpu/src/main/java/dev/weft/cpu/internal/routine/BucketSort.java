package dev.weft.cpu.internal.routine;

import static dev.weft.cpu.internal.routine.RowSort.POSITIONS;
import static dev.weft.cpu.internal.routine.RowSort.VALUES;

import dev.weft.array.DType;
import dev.weft.cpu.internal.launch.Seat;
import dev.weft.internal.backend.HostMemory;
import java.lang.reflect.Array;
import java.util.Arrays;

/**
 * Sorts rows that outgrow the cache. It deals each row into buckets of neighbouring keys, straight into the results, and
 * then sorts each bucket where it lies. So an element goes through memory a fixed number of times, whatever the length.
 *
 * <p>The buckets come from a sample. Its range is cut into equal cells, and a table gives each cell its bucket. A poor sample
 * makes buckets unequal, which costs only time.
 */
final class BucketSort {
    static final int SHORTEST_ROW = 1 << 16;

    private static final int BUCKETS = 256;
    private static final int SAMPLES = 8 * BUCKETS;
    private static final int CELL_BITS = 16;
    private static final int CELLS = 1 << CELL_BITS;

    /** A bucket's values before they are sorted. */
    private static final class Unsorted {
        static final Seat.Equipment<Unsorted> OF_SEAT = seat -> new Unsorted();

        private Object array = new float[0];

        Object copyOf(DType type, Object values, int start, int length) {
            if (array.getClass() != values.getClass() || Array.getLength(array) < length) {
                array = HostMemory.INSTANCE.allocate(type, length);
            }
            System.arraycopy(values, start, array, 0, length);
            return array;
        }
    }

    /** A thread's view of one row's map from keys to buckets, which never descends. */
    private static final class Buckets {
        static final Seat.Equipment<Buckets> OF_SEAT = seat -> new Buckets();

        private long least;
        private long greatest;
        private int shift;
        private byte[] table = {};
        private int tableStart;

        Buckets ofRow(int row, long[] ranges, byte[] tables) {
            least = ranges[2 * row];
            greatest = ranges[2 * row + 1];
            shift = Math.max(0, Long.SIZE - Long.numberOfLeadingZeros(greatest - least) - CELL_BITS);
            table = tables;
            tableStart = row * CELLS;
            return this;
        }

        int cell(long key) {
            return tableStart + (int) ((Math.min(Math.max(key, least), greatest) - least) >>> shift);
        }

        int bucket(long key) {
            return Byte.toUnsignedInt(table[cell(key)]);
        }
    }

    private final RowSort sort;
    private final int threads;
    private final int chunks;

    // The slots of the temporaries: by row, the sample's range and the table; by chunk and bucket, a place in the row.
    private final int ranges;
    private final int tables;
    private final int places;

    BucketSort(RowSort sort, RoutinePasses passes, int threads) {
        this.sort = sort;
        this.threads = threads;
        chunks = Math.min(threads, sort.length() / (SHORTEST_ROW / 8));
        ranges = passes.temporary(DType.I64, 2L * sort.rows());
        tables = passes.temporary(DType.U8, (long) sort.rows() * CELLS);
        places = passes.temporary(DType.I32, (long) sort.rows() * chunks * BUCKETS);
    }

    void plan(RoutinePasses passes) {
        passes.addEach(sort.rows(), threads, this::chooseBuckets);
        passes.addEach(sort.rows() * chunks, threads, this::count);
        passes.addEach(sort.rows(), threads, this::turnCountsIntoPlaces);
        passes.addEach(sort.rows() * chunks, threads, this::deal);
        passes.addEach(sort.rows() * BUCKETS, threads, this::sortBucket);
    }

    private void chooseBuckets(RoutineWorker worker, int row) {
        SortKeys keys = sort.keys(worker, row);
        PositionSorter sample = worker.scratch(PositionSorter.OF_SEAT);
        sample.sortSample(keys, 0, sort.length(), SAMPLES);
        worker.longs(ranges)[2 * row] = keys.at(sample.position(0));
        worker.longs(ranges)[2 * row + 1] = keys.at(sample.position(SAMPLES - 1));
        Buckets buckets = buckets(worker, row);
        int first = row * CELLS;
        for (int bucket = 0; bucket < BUCKETS; bucket++) {
            int end = buckets.cell(keys.at(sample.position((bucket + 1) * (SAMPLES / BUCKETS) - 1))) + 1;
            Arrays.fill(buckets.table, first, end, (byte) bucket);
            first = end;
        }
    }

    private void count(RoutineWorker worker, int unit) {
        SortKeys keys = sort.keys(worker, unit / chunks);
        Buckets buckets = buckets(worker, unit / chunks);
        int[] counts = worker.ints(places);
        int own = unit * BUCKETS;
        Arrays.fill(counts, own, own + BUCKETS, 0);
        int end = chunkStart(unit % chunks + 1);
        for (int position = chunkStart(unit % chunks); position < end; position++) {
            counts[own + buckets.bucket(keys.at(position))]++;
        }
    }

    /** Within a bucket the chunks follow each other, which keeps the sort stable. */
    private void turnCountsIntoPlaces(RoutineWorker worker, int row) {
        int[] counts = worker.ints(places);
        int place = 0;
        for (int bucket = 0; bucket < BUCKETS; bucket++) {
            for (int unit = row * chunks; unit < (row + 1) * chunks; unit++) {
                int count = counts[unit * BUCKETS + bucket];
                counts[unit * BUCKETS + bucket] = place;
                place += count;
            }
        }
    }

    private void deal(RoutineWorker worker, int unit) {
        int row = unit / chunks;
        SortKeys keys = sort.keys(worker, row);
        Buckets buckets = buckets(worker, row);
        int[] next = worker.ints(places);
        Object values = worker.array(VALUES);
        long[] positions = worker.longs(POSITIONS);
        int valuesAt = worker.start(VALUES) + row * sort.length();
        int positionsAt = worker.start(POSITIONS) + row * sort.length();
        int end = chunkStart(unit % chunks + 1);
        for (int position = chunkStart(unit % chunks); position < end; position++) {
            int place = next[unit * BUCKETS + buckets.bucket(keys.at(position))]++;
            keys.copy(position, values, valuesAt + place);
            positions[positionsAt + place] = position;
        }
    }

    private void sortBucket(RoutineWorker worker, int unit) {
        int row = unit / BUCKETS;
        int bucket = unit % BUCKETS;
        // Dealing has moved the last chunk's places to the buckets' ends.
        int[] ends = worker.ints(places);
        int endAt = ((row + 1) * chunks - 1) * BUCKETS + bucket;
        int first = bucket == 0 ? 0 : ends[endAt - 1];
        int size = ends[endAt] - first;
        Object values = worker.array(VALUES);
        int valuesAt = worker.start(VALUES) + row * sort.length() + first;
        // A frequent key fills a bucket of any size, and needs no sorting.
        if (worker.keys.of(values, valuesAt, sort.descending()).ascend(size)) {
            return;
        }
        Object unsorted = worker.scratch(Unsorted.OF_SEAT).copyOf(sort.type(), values, valuesAt, size);
        SortKeys keys = worker.keys.of(unsorted, 0, sort.descending());
        PositionSorter sorter = worker.scratch(PositionSorter.OF_SEAT);
        sorter.select(keys, 0, size, size);
        for (int rank = 0; rank < size; rank++) {
            keys.copy(sorter.position(rank), values, valuesAt + rank);
        }
        sorter.permute(worker.longs(POSITIONS), worker.start(POSITIONS) + row * sort.length() + first);
    }

    private Buckets buckets(RoutineWorker worker, int row) {
        return worker.scratch(Buckets.OF_SEAT).ofRow(row, worker.longs(ranges), (byte[]) worker.array(tables));
    }

    private int chunkStart(int chunk) {
        return RoutinePass.boundary(sort.length(), chunk, chunks);
    }
}
