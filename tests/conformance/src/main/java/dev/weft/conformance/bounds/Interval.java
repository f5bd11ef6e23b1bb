package dev.weft.conformance.bounds;

/** The allowed values of one float, as {@link Bounds} describes them. */
record Interval(double low, double high) {
    static final Interval UNKNOWN = new Interval(Double.NEGATIVE_INFINITY, Double.POSITIVE_INFINITY);

    static Interval exactly(double value) {
        return new Interval(value, value);
    }

    static Interval around(double centre, double radius) {
        return Double.isFinite(radius) ? new Interval(centre - radius, centre + radius) : UNKNOWN;
    }

    boolean isExact() {
        return Double.compare(low, high) == 0;
    }

    boolean isUnknown() {
        return low == Double.NEGATIVE_INFINITY && high == Double.POSITIVE_INFINITY;
    }

    boolean isFinite() {
        return Double.isFinite(low) && Double.isFinite(high);
    }

    boolean touchesZero() {
        return low <= 0 && high >= 0;
    }

    boolean allows(double value) {
        return isUnknown() || (Double.compare(low, value) <= 0 && Double.compare(value, high) <= 0);
    }

    double centre() {
        return isExact() ? low : low / 2 + high / 2;
    }

    double radius() {
        return isExact() ? 0 : Math.max(high - centre(), centre() - low);
    }

    /** Returns the largest allowed absolute value. */
    double reach() {
        return Math.max(Math.abs(low), Math.abs(high));
    }

    /** Returns the points at which a function that is monotonic on each side of zero takes its extremes. */
    double[] extremePoints() {
        if (isExact()) {
            return new double[] {low};
        }
        return touchesZero()
                ? new double[] {low, high, Math.max(low, -0.0), Math.min(high, 0.0)}
                : new double[] {low, high};
    }

    Interval hull(Interval other) {
        return Double.isNaN(low) == Double.isNaN(other.low)
                ? new Interval(Math.min(low, other.low), Math.max(high, other.high))
                : UNKNOWN;
    }

    @Override
    public String toString() {
        return isExact() ? Double.toString(low) : "within [" + low + ", " + high + "]";
    }
}
