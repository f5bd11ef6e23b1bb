package dev.weft.internal.reference;

import java.util.Arrays;

/** Threefry-2x32 of 20 rounds. A pair of words is a long, with the first word in its low half. */
final class Threefry {
    private static final int ROUNDS = 20;
    private static final int PARITY = 0x1BD11BDA;
    private static final int[] ROTATIONS = {13, 15, 26, 6, 17, 29, 16, 24};

    private Threefry() {}

    static int[] words(long seed, long step, int stream, int count, long... rounds) {
        long key = Arrays.stream(rounds).reduce(encrypt(encrypt(seed, step), stream), Threefry::encrypt);
        int[] words = new int[count];
        Arrays.setAll(words, position -> (int) encrypt(key, position));
        return words;
    }

    static long encrypt(long key, long counter) {
        int low = (int) key;
        int high = (int) (key >>> 32);
        int[] schedule = {low, high, PARITY ^ low ^ high};
        int first = (int) counter + low;
        int second = (int) (counter >>> 32) + high;
        for (int round = 1; round <= ROUNDS; round++) {
            first += second;
            second = Integer.rotateLeft(second, ROTATIONS[(round - 1) % ROTATIONS.length]) ^ first;
            if (round % 4 == 0) {
                int injection = round / 4;
                first += schedule[injection % 3];
                second += schedule[(injection + 1) % 3] + injection;
            }
        }
        return Integer.toUnsignedLong(first) | ((long) second << 32);
    }
}
