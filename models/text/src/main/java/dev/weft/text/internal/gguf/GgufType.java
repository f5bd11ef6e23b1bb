package dev.weft.text.internal.gguf;

import dev.weft.array.BlockFormat;
import dev.weft.array.DType;
import dev.weft.error.UnsupportedModelException;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How a tensor's values are stored: as plain floats, or in blocks that stand for f32 values. */
public record GgufType(DType dtype, @Nullable BlockFormat blocks) {
    /** The types by their numbers. A dash is a number that has been withdrawn. */
    private static final List<String> NAMES =
            List.of(("F32 F16 Q4_0 Q4_1 - - Q5_0 Q5_1 Q8_0 Q8_1 Q2_K Q3_K Q4_K Q5_K Q6_K"
                            + " Q8_K IQ2_XXS IQ2_XS IQ3_XXS IQ1_S IQ4_NL IQ3_S IQ2_S IQ4_XS I8 I16 I32 I64 F64 IQ1_M BF16"
                            + " Q4_0_4_4 Q4_0_4_8 Q4_0_8_8 TQ1_0 TQ2_0 - - - MXFP4 NVFP4 Q1_0")
                    .split(" ", -1));

    /** Returns the type of a number, or refuses the tensor that has it. */
    static GgufType of(int number, String tensor) {
        String name = number >= 0 && number < NAMES.size() ? NAMES.get(number) : "-";
        if (List.of("F32", "F16", "BF16").contains(name)) {
            return new GgufType(DType.parse(name), null);
        }
        for (BlockFormat format : BlockFormat.values()) {
            if (format.name().equals(name)) {
                return new GgufType(DType.F32, format);
            }
        }
        throw new UnsupportedModelException(tensor + " has the block type " + (name.equals("-") ? number : name)
                + ", which Weft does not read. It reads F32, F16, BF16 and " + Arrays.toString(BlockFormat.values())
                + ", so take the model's Q4_K_M or Q8_0 file.");
    }

    int blockLength() {
        return blocks == null ? 1 : blocks.blockLength();
    }

    long bytes(long values) {
        return values / blockLength() * (blocks == null ? dtype.bytes() : blocks.blockBytes());
    }
}
