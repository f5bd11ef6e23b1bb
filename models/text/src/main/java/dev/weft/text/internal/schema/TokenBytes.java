package dev.weft.text.internal.schema;

import dev.weft.text.internal.schema.GrammarAutomaton.GrammarState;
import dev.weft.text.internal.unicode.Utf8Bytes;
import java.util.Arrays;
import java.util.BitSet;
import java.util.stream.IntStream;

/**
 * A vocabulary by its bytes, which says which tokens may follow a state. It is immutable.
 *
 * <p>Outside strings, few tokens get past their first byte, so a walk through the trie is short. Within a string nearly
 * all would. But most tokens are plain: whole characters that need no escape. Those fit wherever there is room for
 * them, and only the few others are walked.
 */
public final class TokenBytes {
    private final byte[][] spellings;
    private final TokenTrie all;
    private final TokenTrie notPlain;
    private final BitSet plain = new BitSet();

    /** The number of characters in each plain token, and zero for the others. */
    private final short[] plainLengths;

    private final int longestPlain;

    /** Indexes the bytes of each token. One with none never follows. */
    public TokenBytes(byte[][] spellings) {
        this.spellings = spellings;
        this.plainLengths = new short[spellings.length];
        int longest = 0;
        for (int id = 0; id < spellings.length; id++) {
            plainLengths[id] = (short) plainLength(spellings[id]);
            plain.set(id, plainLengths[id] > 0);
            longest = Math.max(longest, plainLengths[id]);
        }
        this.longestPlain = longest;
        int[] sorted = IntStream.range(0, spellings.length)
                .filter(id -> spellings[id].length > 0)
                .boxed()
                .sorted((a, b) -> Arrays.compareUnsigned(spellings[a], spellings[b]))
                .mapToInt(Integer::intValue)
                .toArray();
        this.all = new TokenTrie(spellings, sorted);
        this.notPlain = new TokenTrie(
                spellings, IntStream.of(sorted).filter(id -> !plain.get(id)).toArray());
    }

    private static int plainLength(byte[] bytes) {
        int characters = 0;
        for (int at = 0; at < bytes.length; characters++) {
            int lead = bytes[at] & 0xFF;
            int length = Utf8Bytes.validLength(bytes, at);
            if (lead < ' ' || lead == '"' || lead == '\\' || length != Utf8Bytes.sequenceLength(lead)) {
                return 0;
            }
            at += length;
        }
        return characters;
    }

    byte[] of(int id) {
        return spellings[id];
    }

    BitSet followers(GrammarState state) {
        int room = StringRules.roomForAnyCharacters(state);
        BitSet followers = new BitSet(spellings.length);
        // Another reading might take a plain token for which the string has no room.
        if (room == 0 || (room < longestPlain && state.readings.size() > 1)) {
            all.addFollowers(state, false, followers);
            return followers;
        }
        followers.or(plain);
        for (int id = 0; room < longestPlain && id < plainLengths.length; id++) {
            if (plainLengths[id] > room) {
                followers.clear(id);
            }
        }
        notPlain.addFollowers(state, false, followers);
        return followers;
    }

    /** Returns the tokens that start one of the shortest ways to finish the text. */
    BitSet closers(GrammarState state) {
        BitSet closers = new BitSet(spellings.length);
        all.addFollowers(state, true, closers);
        return closers;
    }
}
