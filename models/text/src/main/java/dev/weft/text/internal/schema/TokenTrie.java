package dev.weft.text.internal.schema;

import dev.weft.text.internal.schema.GrammarAutomaton.GrammarState;
import java.util.Arrays;
import java.util.BitSet;

/** Tokens by their bytes. The nodes lie in depth-first order, so a walk reads straight on, and skips a subtree in one step. */
final class TokenTrie {
    private static final int NO_TOKEN = -1;

    private final byte[] labels;

    /** The number of bytes before each node's own. */
    private final short[] depths;

    /** The first node after each node's subtree. */
    private final int[] ends;

    private final int[] tokens;
    private final int longest;

    /** Indexes some tokens, which are sorted by their bytes and not empty. */
    TokenTrie(byte[][] spellings, int[] sorted) {
        int[] shared = new int[sorted.length];
        int nodes = 0;
        int deepest = 0;
        for (int i = 0; i < sorted.length; i++) {
            byte[] bytes = spellings[sorted[i]];
            int differsAt = i == 0 ? 0 : Arrays.mismatch(spellings[sorted[i - 1]], bytes);
            // A second token with the same bytes gets a last node of its own.
            shared[i] = differsAt < 0 ? bytes.length - 1 : differsAt;
            nodes += bytes.length - shared[i];
            deepest = Math.max(deepest, bytes.length);
        }
        longest = deepest;
        labels = new byte[nodes];
        depths = new short[nodes];
        tokens = new int[nodes];
        ends = new int[nodes];
        Arrays.fill(ends, nodes);
        int[] path = new int[longest];
        for (int i = 0, node = 0, length = 0; i < sorted.length; i++) {
            byte[] bytes = spellings[sorted[i]];
            while (length > shared[i]) {
                ends[path[--length]] = node;
            }
            for (; length < bytes.length; length++, node++) {
                path[length] = node;
                labels[node] = bytes[length];
                depths[node] = (short) length;
                tokens[node] = length == bytes.length - 1 ? sorted[i] : NO_TOKEN;
            }
        }
    }

    /**
     * Adds the tokens that may follow a state.
     *
     * @param closingOnly whether each of a token's bytes must bring the end of the text nearer
     */
    void addFollowers(GrammarState start, boolean closingOnly, BitSet followers) {
        GrammarState[] path = new GrammarState[longest + 1];
        path[0] = start;
        for (int node = 0; node < labels.length; ) {
            GrammarState before = path[depths[node]];
            GrammarState after = before.after(labels[node] & 0xFF);
            if (after == null || (closingOnly && after.shortest >= before.shortest)) {
                node = ends[node];
                continue;
            }
            path[depths[node] + 1] = after;
            if (tokens[node] != NO_TOKEN) {
                followers.set(tokens[node]);
            }
            node++;
        }
    }
}
