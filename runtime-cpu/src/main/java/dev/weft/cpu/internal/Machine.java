package dev.weft.cpu.internal;

import dev.weft.cpu.internal.launch.VmOptions;
import dev.weft.cpu.internal.sweep.Target;
import java.util.Optional;

/** What this JVM and processor can do, found once. Only generated code names the Vector API, so this uses reflection. */
final class Machine {
    private static final String VECTOR_MODULE = "jdk.incubator.vector";
    private static final int WIDEST_VECTOR = 512;
    private static final int NARROWEST_VECTOR = 128;

    private static final boolean ARM = System.getProperty("os.arch", "").equals("aarch64");
    private static final boolean FMA = ARM || hasFusedMultiplyAdd();
    private static final int VECTOR_BITS = preferredVectorBits();

    private Machine() {}

    static Target target(int vectorBits) {
        return new Target(vectorBits, FMA, Runtime.version().feature(), ARM);
    }

    /** Returns the width to generate code for, or 0 where vectors would be slower than scalars. */
    static int vectorBits() {
        return whyNoVectors().isPresent() ? 0 : VECTOR_BITS;
    }

    /** Says why kernels must be scalar here and what to do about it. */
    static Optional<String> whyNoVectors() {
        String mode = System.getProperty("java.vm.info", "");
        if (ModuleLayer.boot().findModule(VECTOR_MODULE).isEmpty()) {
            return Optional.of("the Vector API is not loaded. Start the JVM with --add-modules " + VECTOR_MODULE);
        } else if (mode.contains("interpreted") || mode.contains("emulated-client")) {
            return Optional.of("the optimising JIT is off. Start the JVM without -Xint and -XX:TieredStopAtLevel");
        } else if (!FMA || VECTOR_BITS < NARROWEST_VECTOR) {
            return Optional.of("this JVM reports no vector unit with FMA. Use a HotSpot JVM on AVX2 or NEON hardware");
        }
        return Optional.empty();
    }

    /** Asks for integer vectors, because the first AVX has wide floats but only narrow integers. */
    private static int preferredVectorBits() {
        try {
            Object species = Class.forName(VECTOR_MODULE + ".IntVector")
                    .getField("SPECIES_PREFERRED")
                    .get(null);
            Object bits = Class.forName(VECTOR_MODULE + ".VectorSpecies")
                    .getMethod("vectorBitSize")
                    .invoke(species);
            return Math.min((Integer) bits, WIDEST_VECTOR);
        } catch (ReflectiveOperationException e) {
            return 0;
        }
    }

    /** A JVM that cannot say is taken to have it beside wide vectors, as all AVX2 processors do. */
    private static boolean hasFusedMultiplyAdd() {
        return VmOptions.get("UseFMA")
                .map(Boolean::parseBoolean)
                .orElseGet(() -> preferredVectorBits() > NARROWEST_VECTOR);
    }
}
