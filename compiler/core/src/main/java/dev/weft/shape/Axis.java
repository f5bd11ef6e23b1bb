package dev.weft.shape;

/**
 * An axis as a constant with a type of its own, so that javac refuses one that a tensor lacks.
 *
 * <p>A tensor of rank n takes the axes that are {@code BelowRankN}: {@link #AXIS_0} up to axis n - 1.
 */
public sealed interface Axis {
    /** The first axis. */
    Axis0 AXIS_0 = new Axis0();

    /** The second axis. */
    Axis1 AXIS_1 = new Axis1();

    /** The third axis. */
    Axis2 AXIS_2 = new Axis2();

    /** The fourth axis. */
    Axis3 AXIS_3 = new Axis3();

    /** The fifth axis. */
    Axis4 AXIS_4 = new Axis4();

    /** The sixth axis. */
    Axis5 AXIS_5 = new Axis5();

    /** Returns the position of this axis, counting from 0. */
    int index();

    /** An axis that a tensor of rank 6 has. */
    sealed interface BelowRank6 extends Axis {}

    /** An axis that a tensor of rank 5 has. */
    sealed interface BelowRank5 extends BelowRank6 {}

    /** An axis that a tensor of rank 4 has. */
    sealed interface BelowRank4 extends BelowRank5 {}

    /** An axis that a tensor of rank 3 has. */
    sealed interface BelowRank3 extends BelowRank4 {}

    /** An axis that a tensor of rank 2 has. */
    sealed interface BelowRank2 extends BelowRank3 {}

    /** An axis that a tensor of rank 1 has. */
    sealed interface BelowRank1 extends BelowRank2 {}

    /** The type of {@link #AXIS_0}. */
    final class Axis0 implements BelowRank1 {
        private Axis0() {}

        @Override
        public int index() {
            return 0;
        }
    }

    /** The type of {@link #AXIS_1}. */
    final class Axis1 implements BelowRank2 {
        private Axis1() {}

        @Override
        public int index() {
            return 1;
        }
    }

    /** The type of {@link #AXIS_2}. */
    final class Axis2 implements BelowRank3 {
        private Axis2() {}

        @Override
        public int index() {
            return 2;
        }
    }

    /** The type of {@link #AXIS_3}. */
    final class Axis3 implements BelowRank4 {
        private Axis3() {}

        @Override
        public int index() {
            return 3;
        }
    }

    /** The type of {@link #AXIS_4}. */
    final class Axis4 implements BelowRank5 {
        private Axis4() {}

        @Override
        public int index() {
            return 4;
        }
    }

    /** The type of {@link #AXIS_5}. */
    final class Axis5 implements BelowRank6 {
        private Axis5() {}

        @Override
        public int index() {
            return 5;
        }
    }
}
