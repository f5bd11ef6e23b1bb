package dev.weft.cpu.internal.emit;

import dev.weft.cpu.internal.hotspot.Target;
import dev.weft.cpu.internal.product.BlockRoutine;
import dev.weft.cpu.internal.product.InPlaceRoutine;
import dev.weft.cpu.internal.product.LineAdderRoutine;
import dev.weft.cpu.internal.product.PackerRoutine;
import dev.weft.cpu.internal.product.Routine;
import dev.weft.cpu.internal.product.StreamingRoutine;
import dev.weft.cpu.internal.product.TileRoutine;
import dev.weft.cpu.internal.product.WidenerRoutine;
import dev.weft.cpu.internal.product.WindowRoutine;
import dev.weft.cpu.internal.product.WinogradRoutine;

/** Finds the emitter of each {@link Routine}. */
public final class RoutineEmitter {
    private RoutineEmitter() {}

    public static JavaSource emit(Target target, Routine<?> routine) {
        if (routine instanceof BlockRoutine blocks) {
            return BlockEmitter.emit(target, blocks);
        }
        if (routine instanceof TileRoutine tile) {
            return TileEmitter.emit(target, tile.blocking(), tile.shape());
        }
        if (routine instanceof PackerRoutine packer) {
            return PackerEmitter.emit(target, packer.blocking());
        }
        if (routine instanceof LineAdderRoutine adder) {
            return LineAdderEmitter.emit(target, adder);
        }
        if (routine instanceof WidenerRoutine widener) {
            return NarrowEmitter.emit(target, widener);
        }
        if (routine instanceof StreamingRoutine streaming) {
            return NarrowEmitter.emit(target, streaming);
        }
        if (routine instanceof WinogradRoutine winograd) {
            return WinogradEmitter.emit(target, winograd);
        }
        if (routine instanceof WindowRoutine depthwise) {
            return WindowEmitter.emit(target, depthwise);
        }
        if (routine instanceof InPlaceRoutine inPlace) {
            return InPlaceTileEmitter.emit(target, inPlace);
        }
        throw new IllegalArgumentException("no emitter for " + routine);
    }
}
