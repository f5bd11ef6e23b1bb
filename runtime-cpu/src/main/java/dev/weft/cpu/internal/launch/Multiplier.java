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

    /** Sets one tile's sums, or if they are not the first adds to them. Its rows of the left operand are in the lines. */
    void accumulate(
            Tile tile,
            ProductScratch scratch,
            int row,
            Object panels,
            int panel,
            int depth,
            Object sums,
            int at,
            boolean first) {
        int leftAt = row * Blocking.LEFT_PITCH;
        if (first) {
            tile.multiply(scratch.lines, leftAt, panels, panel, sums, at, depth);
            return;
        }
        Span part = scratch.part();
        tile.multiply(scratch.lines, leftAt, panels, panel, part.array(), part.start(), depth);
        packer.addLines(
                part.array(),
                blocking.panelWidth(),
                sums,
                at,
                Blocking.SUMS_PITCH,
                part.start(),
                Blocking.SUMS_PITCH,
                blocking.tileRows());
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
        public void addLines(
                Object source, int length, Object target, int at, int pitch, int sourceAt, int sourcePitch, int lines) {
            generated.addLines(source, length, target, at, pitch, sourceAt, sourcePitch, lines);
        }
    }
}
