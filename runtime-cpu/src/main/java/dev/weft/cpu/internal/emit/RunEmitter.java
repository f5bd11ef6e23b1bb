package dev.weft.cpu.internal.emit;

import static dev.weft.array.DType.F32;
import static dev.weft.array.DType.I16;
import static dev.weft.array.DType.I32;
import static dev.weft.cpu.internal.emit.BlockDecoder.quotient;
import static dev.weft.cpu.internal.emit.VectorMethod.each;
import static dev.weft.internal.array.BlockLayout.LINE_INTS;
import static dev.weft.internal.array.BlockLayout.PANEL_ROWS;
import static dev.weft.internal.array.BlockScheme.WORD_BITS;

import com.palantir.javapoet.MethodSpec;
import dev.weft.cpu.internal.blocks.BlockStages;
import dev.weft.cpu.internal.blocks.Chunk;
import dev.weft.cpu.internal.blocks.CodeRuns;
import dev.weft.cpu.internal.emit.sweep.VectorOps.Operand;
import dev.weft.cpu.internal.hotspot.Target;
import dev.weft.internal.array.BlockScheme;
import dev.weft.internal.graph.Fn;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import javax.lang.model.element.Modifier;

/** Emits the {@linkplain BlockStages.OfRuns stages} for codes of 4 to 6 bits. */
final class RunEmitter {
    private final Target target;
    private final BlockScheme scheme;
    private final CodeRuns runs;

    RunEmitter(Target target, BlockScheme scheme) {
        this.target = target;
        this.scheme = scheme;
        this.runs = new CodeRuns(scheme);
    }

    /** Returns the forms of each stage, the fastest first. */
    List<List<VectorMethod>> stages() {
        List<VectorMethod> streams = new ArrayList<>();
        if (runs.straddles()) {
            streams.add(streamShortRuns(Math.min(2, LINE_INTS / target.lanes(I32))));
        }
        streams.addAll(BlockEmitter.widths(target, this::streamRuns));
        return List.of(
                List.of(applyFactors()),
                streams,
                BlockEmitter.widths(target, this::unpackRuns),
                List.of(multiplyTile(2), multiplyTile(1)),
                BlockEmitter.widths(target, this::addRuns));
    }

    /** A broadcast of levels must serve two vectors to keep the multipliers busy. Where a line is one vector, that takes two panels. */
    MethodSpec tilePanels() {
        return MethodSpec.methodBuilder("tilePanels")
                .addAnnotation(Override.class)
                .addModifiers(Modifier.PUBLIC)
                .returns(int.class)
                .addStatement("return $L", takesTwoPanels() ? Chunk.MOST_TILE_PANELS : 1)
                .build();
    }

    private boolean takesTwoPanels() {
        return target.lanes(I32) == LINE_INTS;
    }

    private VectorMethod begin(String name, String parameters) {
        return new VectorMethod(target, BlockStages.OfRuns.class, name, parameters);
    }

    private VectorMethod streamRuns(int together) {
        VectorMethod m = begin("streamRuns", "words, at, terms, termsAt, shorts, shortsAt");
        BlockDecoder decoder = new BlockDecoder(m, scheme);
        int bits = scheme.codeBits();
        m.loop("run", "count", 1);
        m.alongLine(together);
        m.integer("codes", firstCodes());
        m.integer("first", "termsAt + run * " + runs.terms());
        List<Operand> dots = each(together, i -> m.spread(I16, "terms[first]"));
        m.loop("word", runs.words(), 1);
        List<Operand> rest = new ArrayList<>(each(together, i -> decoder.shorts("codes + word * " + LINE_INTS, i)));
        // The first piece is what the word before has left of a code.
        m.integer("width", bits + " - word * " + WORD_BITS % bits + " % " + bits);
        for (int piece = 0; piece < CodeRuns.PIECES; piece++) {
            Operand factor = m.spread(I16, "terms[first + word * " + CodeRuns.PIECES + " + " + (piece + 1) + "]");
            for (int i = 0; i < together; i++) {
                if (piece > 0) {
                    rest.set(i, m.down(rest.get(i), piece == 1 ? "width" : bits, false));
                }
                m.set(dots.get(i), m.apply(Fn.ADD, m.apply(Fn.MUL, rest.get(i), factor), dots.get(i)));
            }
        }
        m.end();
        for (int i = 0; i < together; i++) {
            m.store(dots.get(i), "shorts", shortsAt(m, 0, "run", i));
        }
        return m.end().end();
    }

    private VectorMethod applyFactors() {
        VectorMethod m = begin("applyFactors", "words, at, floats, floatsAt");
        BlockDecoder decoder = new BlockDecoder(m, scheme);
        m.alongLine(1);
        m.loop("block", "count", 1);
        if (scheme.hasFactors()) {
            decoder.locateFactors("at + lane");
        }
        List<Operand> factors = scheme.hasFactors() ? decoder.factors(0) : List.of();
        for (int half = 0; half < 2; half++) {
            String ofBlock = "floatsAt + block * " + PANEL_ROWS + " + " + decoder.row(half);
            String ofGroup =
                    factors.isEmpty() ? ofBlock : "floatsAt + " + Chunk.GROUP_SCALES + " + " + decoder.row(half);
            Operand scale = m.load(F32, "floats", ofGroup);
            if (!factors.isEmpty()) {
                scale = decoder.timesFactor(scale, factors.get(half), 0);
                m.store(scale, "floats", ofBlock);
            }
            if (scheme.hasOffsets()) {
                Operand minimum = m.load(F32, "floats", ofGroup + " + " + Chunk.OFFSETS);
                minimum = factors.isEmpty() ? minimum : decoder.timesFactor(minimum, factors.get(half), 1);
                m.store(decoder.offset(scale, minimum), "floats", ofBlock + " + " + Chunk.OFFSETS);
            }
        }
        return m.end().end();
    }

    /** Spells out the words of a run, where they are too few to repay a loop and each has other shifts. */
    private VectorMethod streamShortRuns(int together) {
        VectorMethod m = begin("streamRuns", "words, at, terms, termsAt, shorts, shortsAt");
        BlockDecoder decoder = new BlockDecoder(m, scheme);
        for (int width = 1; width <= scheme.codeBits(); width++) {
            // Shorts shift by a count in a register, which C2 loads anew for each shift if it is a constant.
            m.integer("by" + width, width + " + ZEROS[0]");
        }
        m.loop("run", "count", 1);
        m.alongLine(together);
        m.integer("codes", firstCodes());
        m.integer("first", "termsAt + run * " + runs.terms());
        Operand[] dots = new Operand[together];
        Operand[] rest = new Operand[together];
        Arrays.fill(dots, m.spread(I16, "terms[first]"));
        CodeRuns.Piece[] pieces = runs.pieces();
        for (int p = 0; p < pieces.length; p++) {
            if (pieces[p].width() > 0) {
                Operand factor = m.spread(I16, "terms[first + " + (p + 1) + "]");
                for (int i = 0; i < together; i++) {
                    rest[i] = pieces[p].shift() == 0
                            ? decoder.shorts("codes + " + pieces[p].word() * LINE_INTS, i)
                            : m.down(rest[i], "by" + pieces[p - 1].width(), false);
                    dots[i] = m.apply(Fn.ADD, m.apply(Fn.MUL, rest[i], factor), dots[i]);
                }
            }
            if ((p + 1) % CodeRuns.PIECES == 0) {
                m.fence("run", Chunk.DEPTH + 2 * p);
            }
        }
        for (int i = 0; i < together; i++) {
            m.store(dots[i], "shorts", shortsAt(m, 0, "run", i));
        }
        return m.end().end();
    }

    private VectorMethod unpackRuns(int together) {
        VectorMethod m = begin("unpackRuns", "words, at, shorts, shortsAt");
        BlockDecoder decoder = new BlockDecoder(m, scheme);
        int bits = scheme.codeBits();
        Operand mask = m.constant(I16, "(short) " + ((1 << bits) - 1));
        Operand centre = m.constant(I16, "(short) " + runs.centre());
        m.loop("run", "count", 1);
        m.alongLine(together);
        m.integer("codes", firstCodes());
        m.loop("code", runs.length(), 1);
        m.integer("line", "codes + " + BlockDecoder.lineOf("code * " + bits));
        m.integer("shift", "code * " + bits + " & " + (WORD_BITS - 1));
        for (int i = 0; i < together; i++) {
            Operand field = m.down(decoder.shorts("line", i), "shift", false);
            if (runs.straddles()) {
                // In two steps, because a shift by all 16 bits would be one by none.
                Operand next = m.up(decoder.shorts("line + " + LINE_INTS, i), 1);
                field = m.apply(Fn.OR, field, m.up(next, WORD_BITS - 1 + " - shift"));
            }
            String to = shortsAt(m, Chunk.CODES, "(run * " + runs.length() + " + code)", i);
            m.store(m.apply(Fn.SUB, m.apply(Fn.AND, field, mask), centre), "shorts", to);
        }
        return m.end().end().end();
    }

    private VectorMethod multiplyTile(int together) {
        VectorMethod m = begin("multiplyTile", "levels, levelsAt, shorts, shortsAt");
        int apart = takesTwoPanels() ? Chunk.SHORTS : 2 * m.lanes;
        m.loop("run", "count", 1);
        m.along("vector", takesTwoPanels() ? Chunk.MOST_TILE_PANELS : LINE_INTS / m.lanes, together);
        List<Operand> dots = each(Chunk.TILE_ROWS * together, i -> m.spread(I16, "ZEROS[" + i + "]"));
        m.integer("start", "shortsAt + vector * " + apart);
        m.integer("codes", "start + run * " + runs.length() * PANEL_ROWS + " + " + Chunk.CODES);
        m.integer("first", "levelsAt + run * " + runs.length());
        m.loop("code", runs.length(), 1);
        List<Operand> codes =
                each(together, i -> m.known(m.load(I16, "shorts", "codes + code * " + PANEL_ROWS + " + " + apart * i)));
        for (int row = 0; row < Chunk.TILE_ROWS; row++) {
            Operand level = m.bitsAs(I16, m.spread(I32, "levels[first + code + " + row * Chunk.DEPTH + "]"));
            for (int i = 0; i < together; i++) {
                Operand dot = dots.get(row * together + i);
                m.set(dot, m.apply(Fn.ADD, m.apply(Fn.MUL, codes.get(i), level), dot));
            }
        }
        m.end();
        for (int i = 0; i < dots.size(); i++) {
            int offset = i / together * Chunk.DOTS_PITCH + i % together * apart;
            m.store(dots.get(i), "shorts", "start + run * " + PANEL_ROWS + " + " + offset);
        }
        return m.end().end();
    }

    private VectorMethod addRuns(int together) {
        VectorMethod m = begin("addRuns", "shorts, shortsAt, floats, floatsAt, steps, stepsAt, sums, sumsAt");
        BlockDecoder decoder = new BlockDecoder(m, scheme);
        m.alongLine(together);
        List<Operand> sums = each(2 * together, i -> m.load(F32, "sums", "sumsAt + " + decoder.row(i)));
        m.loop("run", "count", 1);
        m.integer("block", "floatsAt + " + quotient("run", runs.inBlock()) + " * " + PANEL_ROWS);
        Operand step = m.spread(F32, "steps[stepsAt + 2 * run]");
        Operand total = scheme.hasOffsets() ? m.known(m.spread(F32, "steps[stepsAt + 2 * run + 1]")) : step;
        List<Operand> dots =
                each(together, i -> m.known(m.bitsAs(I32, m.load(I16, "shorts", shortsAt(m, 0, "run", i)))));
        for (int i = 0; i < sums.size(); i++) {
            String at = "block + " + decoder.row(i);
            Operand dot = decoder.signedHalf(dots.get(i / 2), i % 2);
            Operand offset = scheme.hasOffsets() ? m.load(F32, "floats", at + " + " + Chunk.OFFSETS) : null;
            m.set(
                    sums.get(i),
                    m.apply(Fn.FMA, decoder.scaled(dot, m.load(F32, "floats", at), offset, total), step, sums.get(i)));
        }
        m.end();
        for (int i = 0; i < sums.size(); i++) {
            m.store(sums.get(i), "sums", "sumsAt + " + decoder.row(i));
        }
        return m.end();
    }

    /** Returns where the lane has the run's first word, after the headers of its own group and of those before. */
    private String firstCodes() {
        String groups = scheme.hasFactors() ? "1" : "(" + quotient("run", runs.inGroup()) + " + 1)";
        return "at + lane + run * " + runs.words() * LINE_INTS + " + " + groups + " * "
                + scheme.headerWords() * LINE_INTS;
    }

    /** Returns where one of the vectors from the lane on is, in a line of a region of the shorts. */
    private static String shortsAt(VectorMethod m, int region, String line, int vector) {
        return "shortsAt + 2 * lane + " + line + " * " + PANEL_ROWS + " + " + (region + 2 * m.lanes * vector);
    }
}
