package dev.weft.cpu.internal.launch;

import java.util.function.Function;

/** The shared, generated parts of all matrix products of one blocking. Tiles are compiled on first need. */
public record Multiplier(Blocking blocking, Packer packer, Function<Tile.Shape, Tile> tiles) {
    /** Returns this multiplier for packing that happens once, and so would be over before C2 got to vector code. */
    Multiplier withPlainPacker() {
        return new Multiplier(blocking, new PlainPacker(packer, blocking.panelWidth()), tiles);
    }

    Tile fullTile(Tile.Layout left) {
        return tiles.apply(new Tile.Shape(blocking.tileRows(), 1, left));
    }

    /** Returns the tile for fewer rows than a full one. One or two take several panels, to have enough independent sums. */
    Tile.Shape shapeFor(int rows, long columns) {
        int height = rows <= 2 ? rows : (int) Math.min(Blocking.roundUp(rows, 4), blocking.tileRows());
        int panels = columns <= blocking.panelWidth()
                ? 1
                : Math.max(1, blocking.widestTile() / blocking.panelWidth() / height);
        return new Tile.Shape(height, panels, Tile.Layout.FETCHED_ROWS);
    }

    /** Fetches a block of the left operand, whose lines are rows, to where tiles read it. */
    void fetchRows(ContractionWorker worker, ProductScratch scratch, long m, int rows, long k, int depth) {
        worker.line = scratch.lines;
        for (int i = 0; i < rows; i++) {
            worker.fetchLeft(m + i, k, depth, i * Blocking.LEFT_PITCH);
        }
        padRows(scratch, rows, depth);
    }

    static void padRows(ProductScratch scratch, int rows, int depth) {
        int padding = Blocking.padded(depth) - depth;
        for (int i = 0; padding > 0 && i < rows; i++) {
            System.arraycopy(scratch.zeros, 0, scratch.lines, i * Blocking.LEFT_PITCH + depth, padding);
        }
    }

    /** Fetches a block of the left operand, whose lines are columns, to where transposed tiles read it. */
    void fetchColumns(ContractionWorker worker, ProductScratch scratch, long m, int rows, long k, int depth) {
        worker.line = scratch.lines;
        for (int i = 0; i < depth; i++) {
            worker.fetchLeft(k + i, m, rows, i * Blocking.TRANSPOSED_PITCH);
        }
        padColumns(scratch, depth);
    }

    static void padColumns(ProductScratch scratch, int depth) {
        int padding = (Blocking.padded(depth) - depth) * Blocking.TRANSPOSED_PITCH;
        System.arraycopy(scratch.zeros, 0, scratch.lines, depth * Blocking.TRANSPOSED_PITCH, padding);
    }

    /** Packs the rows from {@code k} and the columns from {@code n} of the right operand. */
    void pack(
            ContractionWorker worker,
            ProductScratch scratch,
            long k,
            int depth,
            long n,
            int columns,
            Object panels,
            int at) {
        int width = blocking.panelWidth();
        int padded = Blocking.padded(depth);
        worker.line = scratch.lines;
        if (worker.fetchesRightAlongDepth()) {
            for (int first = 0; first < columns; first += width) {
                for (int column = first; column < Math.min(first + width, columns); column++) {
                    worker.fetchRight(n + column, k, depth, (column - first) * Blocking.LEFT_PITCH);
                }
                packer.interleaveColumns(scratch.lines, depth, panels, at + first * padded);
            }
        } else {
            for (int row = 0; row < depth; row++) {
                worker.fetchRight(k + row, n, columns, 0);
                packer.dealRow(scratch.lines, columns, panels, at + row * width, padded * width);
            }
        }
        padPanels(scratch, depth, columns, panels, at);
    }

    void padPanels(ProductScratch scratch, int depth, int columns, Object panels, int at) {
        int width = blocking.panelWidth();
        int padded = Blocking.padded(depth);
        for (int row = depth; row < padded; row++) {
            packer.dealRow(scratch.zeros, columns, panels, at + row * width, padded * width);
        }
    }

    private record PlainPacker(Packer generated, int width) implements Packer {
        @Override
        public void dealRow(Object row, int columns, Object panels, int at, int panelLength) {
            for (int first = 0, to = at; first < columns; first += width, to += panelLength) {
                System.arraycopy(row, first, panels, to, width);
            }
        }

        @Override
        public void copyLines(
                Object source, int length, Object target, int at, int pitch, int sourceAt, int sourcePitch, int lines) {
            generated.copyLines(source, length, target, at, pitch, sourceAt, sourcePitch, lines);
        }

        @Override
        public void interleaveColumns(Object columns, int depth, Object panel, int at) {
            generated.interleaveColumns(columns, depth, panel, at);
        }
    }
}
