package dev.weft.internal.host;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.error.BadRequestException;
import dev.weft.internal.io.JsonValue;
import dev.weft.pattern.Re2Pattern;
import java.util.Arrays;
import java.util.List;

/** Operations that take each text by itself. */
final class TextMaps {
    private TextMaps() {}

    /** Tells whether each text matches a pattern as a whole. */
    static HostOperation match(JsonValue settings) {
        Re2Pattern pattern = new Re2Pattern(settings.get("pattern").asString());
        return (operands, lexicon) -> {
            NdArray codes = operands.get(0);
            boolean[] matches = new boolean[(int) codes.size()];
            for (int i = 0; i < matches.length; i++) {
                matches[i] = pattern.matches(
                        lexicon.text(codes.getLong(i)).codePoints().toArray());
            }
            return List.of(NdArray.of(matches, codes.shape()));
        };
    }

    /** Puts each text of one array before that of another, with broadcasting. */
    static List<NdArray> join(List<NdArray> operands, Lexicon lexicon) {
        NdArray first = operands.get(0);
        NdArray second = operands.get(1);
        long[] shape = new long[Math.max(first.rank(), second.rank())];
        for (int back = 1; back <= shape.length; back++) {
            long left = back <= first.rank() ? first.dim(-back) : 1;
            long right = back <= second.rank() ? second.dim(-back) : 1;
            if (left != right && left != 1 && right != 1) {
                throw new BadRequestException("the shapes " + Arrays.toString(first.shape()) + " and "
                        + Arrays.toString(second.shape()) + " do not broadcast");
            }
            shape[shape.length - back] = left == 1 ? right : left;
        }
        NdArray joined = NdArray.zeros(DType.I64, shape);
        Arrays.setAll(
                (long[]) joined.data(),
                i -> lexicon.code(
                        lexicon.text(stretched(first, shape, i)) + lexicon.text(stretched(second, shape, i))));
        return List.of(joined);
    }

    /** Returns the element that an array has at a row-major position, once it is broadcast to a shape. */
    private static long stretched(NdArray array, long[] shape, long position) {
        long rest = position;
        long source = 0;
        long stride = 1;
        for (int back = 1; back <= array.rank(); back++) {
            source += rest % array.dim(-back) * stride;
            stride *= array.dim(-back);
            rest /= shape[shape.length - back];
        }
        return array.getLong(source);
    }
}
