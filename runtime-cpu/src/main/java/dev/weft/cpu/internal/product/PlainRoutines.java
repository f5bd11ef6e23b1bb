package dev.weft.cpu.internal.product;

import dev.weft.array.DType;
import dev.weft.cpu.internal.launch.Transposer;
import dev.weft.cpu.internal.loops.Moves;
import dev.weft.cpu.internal.loops.ProductLoops;
import org.jspecify.annotations.Nullable;

/** The shared routines as they ship in the jar. There is no tile among them, as a {@link PlainProduct} takes whole blocks. */
public enum PlainRoutines implements SharedRoutines {
    INSTANCE;

    @Override
    public <T> @Nullable T generated(Routine<T> routine, double gain) {
        return null;
    }

    @Override
    public Packer packer(Blocking blocking) {
        return new PlainPacker(
                Moves.copy(blocking.type()), ProductLoops.addition(blocking.type()), blocking.panelWidth());
    }

    @Override
    public Transposer transposer(DType type) {
        Moves.Move<Object, Object> copy = Moves.copy(type);
        return (source, sourceAt, sourcePitch, target, at, pitch, lines, length) -> {
            for (int line = 0; line < lines; line++) {
                copy.run(source, sourceAt + line * sourcePitch, 1, target, at + line, pitch, length);
            }
        };
    }

    private record PlainPacker(Moves.Move<Object, Object> copy, ProductLoops.Addition addition, int width)
            implements Packer {
        @Override
        public void dealRows(
                Object source,
                int columns,
                Object panels,
                int at,
                int panelLength,
                int sourceAt,
                int sourcePitch,
                int rows) {
            for (int row = 0; row < rows; row++) {
                for (int first = 0, to = at + row * width; first < columns; first += width, to += panelLength) {
                    copy.run(source, sourceAt + row * sourcePitch + first, 1, panels, to, 1, width);
                }
            }
        }

        @Override
        public void copyLines(
                Object source, int length, Object target, int at, int pitch, int sourceAt, int sourcePitch, int lines) {
            for (int line = 0; line < lines; line++) {
                copy.run(source, sourceAt + line * sourcePitch, 1, target, at + line * pitch, 1, length);
            }
        }

        @Override
        public void addLines(
                Object source, int length, Object target, int at, int pitch, int sourceAt, int sourcePitch, int lines) {
            for (int line = 0; line < lines; line++) {
                addition.run(source, sourceAt + line * sourcePitch, target, at + line * pitch, length);
            }
        }
    }
}
