package dev.weft.cpu.internal.emit;

import static dev.weft.array.DType.F32;
import static dev.weft.cpu.internal.emit.VectorMethod.each;
import static dev.weft.internal.array.BlockLayout.LINE_INTS;
import static dev.weft.internal.array.BlockLayout.PANEL_ROWS;
import static dev.weft.internal.array.BlockScheme.WORD_BITS;

import com.palantir.javapoet.TypeSpec;
import dev.weft.cpu.internal.blocks.BlockStages;
import dev.weft.cpu.internal.blocks.Chunk;
import dev.weft.cpu.internal.emit.sweep.VectorOps.Operand;
import dev.weft.cpu.internal.hotspot.JitHints;
import dev.weft.cpu.internal.hotspot.Target;
import dev.weft.cpu.internal.loops.BlockLoops;
import dev.weft.cpu.internal.product.BlockRoutine;
import dev.weft.internal.array.BlockScheme;
import dev.weft.internal.graph.Fn;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;

/** Emits the {@link BlockStages} of a scheme. The stages for rounded activations come from a {@link RunEmitter}. */
final class BlockEmitter {
    private static final String CLASS_NAME = "QuantisedStages";
    private static final String WIDENING = "words, at, lift, rows, panels, to, pitch";

    /** Each step takes a pair of codes from both halves of an int. */
    private static final int CODES_OF_A_STEP = 4;

    private final Target target;
    private final BlockScheme scheme;
    private final int groupInts;

    private BlockEmitter(Target target, BlockScheme scheme) {
        this.target = target;
        this.scheme = scheme;
        this.groupInts = scheme.groupWords() * LINE_INTS;
    }

    static JavaSource emit(Target target, BlockRoutine routine) {
        BlockScheme scheme = routine.scheme();
        boolean floats = !scheme.roundsActivations();
        BlockEmitter emitter = new BlockEmitter(target, scheme);
        TypeSpec.Builder type = TypeSpec.classBuilder(CLASS_NAME)
                .addSuperinterface(floats ? BlockStages.OfFloats.class : BlockStages.OfRuns.class)
                .addField(JitHints.separateZeros("ZEROS", floats ? float.class : short.class, PANEL_ROWS))
                .addMethod(emitter.readReals("widenHalves", WORD_BITS).build())
                .addMethod(emitter.readReals("joinFloats", Float.SIZE).build());
        RunEmitter runs = floats ? null : new RunEmitter(target, scheme);
        if (runs != null) {
            type.addMethod(runs.tilePanels());
        }
        List<List<VectorMethod>> stages = runs == null
                ? List.of(
                        widths(target, emitter::streamCodes),
                        widths(target, emitter::addBlocks),
                        List.of(emitter.placeHeaders()),
                        List.of(emitter.fillBlocks()))
                : runs.stages();
        for (List<VectorMethod> fastestFirst : stages) {
            type.addMethod(fastestFirst.stream()
                    .filter(form -> routine.daring() || form.keepsBudget())
                    .findFirst()
                    .orElse(fastestFirst.get(fastestFirst.size() - 1))
                    .build());
        }
        return JavaSource.of(CLASS_NAME, type);
    }

    /** Writes a stage that takes two vectors of a line at a time, if a line has two, and one that takes one. */
    static List<VectorMethod> widths(Target target, IntFunction<VectorMethod> stage) {
        return target.lanes(F32) < LINE_INTS ? List.of(stage.apply(2), stage.apply(1)) : List.of(stage.apply(1));
    }

    private VectorMethod readReals(String name, int bits) {
        VectorMethod m = new VectorMethod(target, BlockStages.class, name, "words, at, floats, to");
        BlockDecoder decoder = new BlockDecoder(m, scheme);
        BiFunction<String, UnaryOperator<Operand>, Operand> read = decoder.realReader(bits);
        m.alongLine(1);
        m.loop("group", "count", 1);
        for (int half : List.of(0, 1)) {
            m.store(
                    read.apply("at + group * " + groupInts + " + lane", both -> decoder.atTop(both, half)),
                    "floats",
                    "to + group * " + PANEL_ROWS + " + " + decoder.row(half));
        }
        return m.end().end();
    }

    private VectorMethod streamCodes(int together) {
        VectorMethod m = new VectorMethod(
                target, BlockStages.OfFloats.class, "streamCodes", "words, at, values, valuesAt, floats, floatsAt");
        BlockDecoder decoder = new BlockDecoder(m, scheme);
        BiFunction<Operand, Integer, Operand> raise = decoder.codeRaiser();
        UnaryOperator<Operand> centre = decoder.centrer();
        int bits = scheme.codeBits();
        m.loop("block", "count", 1);
        m.alongLine(together);
        List<Operand> dots = each(together * CODES_OF_A_STEP, i -> m.spread(F32, "ZEROS[" + i + "]"));
        m.integer("codes", "at + block * " + groupInts + " + lane + " + scheme.headerWords() * LINE_INTS);
        m.integer("first", "valuesAt + block * " + scheme.blockLength());
        m.loop("pair", scheme.blockLength() / 2, 1);
        List<Operand> values = each(2, i -> m.spread(F32, "values[first + 2 * pair + " + i + "]"));
        List<Operand> line = each(together, i -> atBottom(m, centre.apply(decoder.ints("codes + " + pairLine(), i))));
        for (int i = 0; i < dots.size(); i++) {
            Operand code = raise.apply(line.get(i / CODES_OF_A_STEP), i / 2 % 2 * WORD_BITS + i % 2 * bits);
            m.set(dots.get(i), m.apply(Fn.FMA, code, values.get(i % 2), dots.get(i)));
        }
        m.end();
        for (int i = 0; i < 2 * together; i++) {
            String to = "floatsAt + block * " + PANEL_ROWS + " + " + Chunk.FLOAT_DOTS + " + " + decoder.row(i);
            m.store(m.apply(Fn.ADD, dots.get(2 * i), dots.get(2 * i + 1)), "floats", to);
        }
        return m.end().end();
    }

    private VectorMethod addBlocks(int together) {
        VectorMethod m = new VectorMethod(
                target, BlockStages.OfFloats.class, "addBlocks", "floats, floatsAt, totals, totalsAt, sums, sumsAt");
        BlockDecoder decoder = new BlockDecoder(m, scheme);
        m.alongLine(together);
        List<Operand> sums = each(2 * together, i -> m.load(F32, "sums", "sumsAt + " + decoder.row(i)));
        m.loop("block", "count", 1);
        for (int i = 0; i < sums.size(); i++) {
            String scale = "floatsAt + block * " + PANEL_ROWS + " + " + decoder.row(i);
            Operand dot = m.load(F32, "floats", scale + " + " + Chunk.FLOAT_DOTS);
            if (scheme.hasShifts()) {
                Operand shift = m.load(F32, "floats", scale + " + " + Chunk.OFFSETS);
                dot = m.apply(Fn.FMA, shift, m.spread(F32, "totals[totalsAt + block]"), dot);
            }
            m.set(sums.get(i), m.apply(Fn.FMA, dot, m.load(F32, "floats", scale), sums.get(i)));
        }
        m.end();
        for (int i = 0; i < sums.size(); i++) {
            m.store(sums.get(i), "sums", "sumsAt + " + decoder.row(i));
        }
        return m.end();
    }

    /** Begins a stage of widening, within its loops over the blocks and the rows. */
    private void alongBlocks(VectorMethod m) {
        m.loop("block", "count", 1);
        m.loop("lane", "rows", m.lanes);
        m.integer("header", "at + block * " + groupInts + " + lane");
        m.integer("first", "to + block * " + scheme.blockLength() + " * pitch + lane");
    }

    private VectorMethod placeHeaders() {
        VectorMethod m = new VectorMethod(target, BlockStages.OfFloats.class, "placeHeaders", WIDENING);
        BlockDecoder decoder = new BlockDecoder(m, scheme);
        BiFunction<String, UnaryOperator<Operand>, Operand> readScale = decoder.realReader(scheme.scaleBits());
        BiFunction<String, UnaryOperator<Operand>, Operand> readShift =
                !scheme.hasShifts() || scheme.shiftBits() == scheme.scaleBits()
                        ? readScale
                        : decoder.realReader(scheme.shiftBits());
        UnaryOperator<Operand> toTop = both -> m.up(both, "lift");
        alongBlocks(m);
        m.store(readScale.apply("header", toTop), "panels", "first");
        if (scheme.hasShifts()) {
            m.store(
                    readShift.apply("header + " + scheme.scaleBits() / WORD_BITS * LINE_INTS, toTop),
                    "panels",
                    "first + pitch");
        }
        return m.end().end();
    }

    private VectorMethod fillBlocks() {
        VectorMethod m = new VectorMethod(target, BlockStages.OfFloats.class, "fillBlocks", WIDENING);
        BlockDecoder decoder = new BlockDecoder(m, scheme);
        BiFunction<Operand, Integer, Operand> raise = decoder.codeRaiser();
        UnaryOperator<Operand> centre = decoder.centrer();
        float unit = BlockLoops.unit(scheme);
        BiFunction<String, Float, Operand> placed = (at, factor) ->
                m.apply(Fn.MUL, m.load(F32, "panels", at), m.spread(F32, Float.toHexString(factor) + "f"));
        alongBlocks(m);
        Operand scale = placed.apply("first", unit);
        Operand shift = scheme.hasShifts() ? placed.apply("first + pitch", 1 / unit) : null;
        m.loop("pair", scheme.blockLength() / 2, 1);
        String line = "header + " + scheme.headerWords() * LINE_INTS + " + " + pairLine();
        Operand word = atBottom(m, m.up(centre.apply(decoder.ints(line, 0)), "lift"));
        for (int i = 0; i < 2; i++) {
            Operand code = raise.apply(word, WORD_BITS + i * scheme.codeBits());
            m.store(
                    m.apply(Fn.MUL, shift == null ? code : m.apply(Fn.ADD, code, shift), scale),
                    "panels",
                    "first + (2 * pair + " + i + ") * pitch");
        }
        return m.end().end().end();
    }

    /** Returns how far after a block's first codes the line with the current {@code pair} is. */
    private String pairLine() {
        return BlockDecoder.quotient("pair", WORD_BITS / (2 * scheme.codeBits())) + " * " + LINE_INTS;
    }

    /** Brings the current {@code pair} to the bottom of each word, unless it fills one. */
    private Operand atBottom(VectorMethod m, Operand words) {
        int pairBits = 2 * scheme.codeBits();
        return pairBits == WORD_BITS ? words : m.down(words, "pair * " + pairBits + " & " + (WORD_BITS - 1), false);
    }
}
