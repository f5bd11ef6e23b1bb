package dev.weft.cpu.internal.math;

/** The error function, in one formula for all arguments. */
final class ErrorFunction {
    private ErrorFunction() {}

    /**
     * Computes {@code u / sqrt(pi/4 + u^2)} for an odd polynomial u. The nearer the quotient is to 1, the less it feels
     * an error in u, and it never exceeds 1. A plain quotient of two polynomials passes on the rounding errors of both
     * in full, and the usual two branches take twice the operations.
     */
    static Real erf(Real x) {
        double saturated = x.pick(4.25, 6);
        Real u = x.atLeast(-saturated).atMost(saturated).oddSeries(Coefficients.ERF);
        // The series loses the sign of a zero only if its first coefficient is negative, and this one is positive.
        return u.over(u.fma(u, Math.PI / 4).sqrt());
    }
}
