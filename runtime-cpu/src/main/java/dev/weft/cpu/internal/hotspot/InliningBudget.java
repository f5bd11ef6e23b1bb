package dev.weft.cpu.internal.hotspot;

/**
 * Weighs a method of vector code as C2 does. It inlines as it parses until its graph has 18,000 nodes, and defers the rest.
 * Before JDK 25, an operation of which it defers only a part may lose its constants or its operands' classes, and then
 * allocates for good.
 */
public final class InliningBudget {
    /**
     * The nodes that a call of the Vector API comes to. These are estimates for JDK 17 in its worst state. It adds up the failed
     * type guesses of every method that it inlines, so a few in the Vector API make it guard each later call with a slow path,
     * which takes a fifth more nodes.
     */
    public enum Weight {
        BROADCAST(150),
        CLASS_OR_MASK_CAST(150),
        LOAD(270),
        STORE(350),
        COMPARISON(350),
        BLEND(350),
        LOGIC(400),
        UNARY(400),
        ACROSS_LANES(400),
        ARITHMETIC(500),
        CONVERSION(500),
        REINTERPRETATION(520),
        BY_OPERATOR(600);

        public final int nodes;

        Weight(int nodes) {
            this.nodes = nodes;
        }
    }

    /** Leaves room for the error of the weights. */
    private static final int NODES = 17_400;

    /** A method of more nodes is too long to be inlined as it is. */
    private static final int NODES_OF_A_LONG_METHOD = 14_000;

    private static final int FIRST_UNAFFECTED_JDK = 25;

    private final boolean applies;
    private int spent;

    public InliningBudget(Target target) {
        this.applies = target.jdk() < FIRST_UNAFFECTED_JDK;
    }

    public void spend(int nodes) {
        spent += nodes;
    }

    public boolean applies() {
        return applies;
    }

    public boolean isKept() {
        return !applies || spent <= NODES;
    }

    /** Tells whether C2 might inline the method, which would compile it again, within its caller's budget. */
    public boolean needsBallast() {
        return spent <= NODES_OF_A_LONG_METHOD;
    }
}
