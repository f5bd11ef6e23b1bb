"""Derives the minimax polynomials of the CPU runtime's elementary functions, and writes Coefficients.java.

Needs mpmath. Run it from anywhere, then format the result with `mvn spotless:apply`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mpmath import asin, atan, atanh, cos, erf, exp, expm1, ln2, lu_solve, matrix, mp, mpf, pi, sin, sinh, sqrt

Real = Any  # mpmath has no type information.

TARGET = Path(__file__).parents[1] / "java/dev/weft/cpu/internal/math/Coefficients.java"
GRID_POINTS = 400
MAX_EXCHANGES = 30


@dataclass(frozen=True)
class Fit:
    """A polynomial P to be found. Each pair holds the value for f32 and then the one for f64."""

    name: str
    formula: str
    degrees: tuple[int, int]
    low: Real
    high: tuple[Real, Real]
    # For an argument: P's variable, P's ideal value, and the result's relative error per unit of error in P.
    sample: Callable[[Real], tuple[Real, Real, Real]]


def series(function: Callable[[Real], Real], head: Callable[[Real], Real], power: int, even: bool) -> Any:
    """Samples function(x) = head(x) + x^power * P, where P's variable is x or its square."""
    return lambda x: (x * x if even else x, (function(x) - head(x)) / x**power, abs(x**power / function(x)))


def erf_sample(x: Real) -> tuple[Real, Real, Real]:
    """Samples erf(x) = u / sqrt(pi/4 + u^2), with u = x + x^3 P(x^2)."""
    slack = 1 - erf(x) ** 2
    u = erf(x) * sqrt(pi / 4 / slack)
    return x * x, (u - x) / x**3, slack * x**3 / u


def fits() -> list[Fit]:
    # Rounding in the argument reductions lets the remainders stray a little.
    half_ln2 = ln2 / 2 * mpf("1.0001")
    quarter_pi = pi / 4 * mpf("1.01")
    log_reach = (sqrt(2) - 1) / (sqrt(2) + 1)

    def same(value: Real) -> tuple[Real, Real]:
        return mpf(value), mpf(value)

    def odd(function: Callable[[Real], Real]) -> Any:
        return series(function, lambda x: x, 3, True)

    return [
        Fit(
            "EXP",
            "exp(r) = 1 + r + r^2 P(r) for |r| up to ln 2",
            (5, 11),
            -2 * half_ln2,
            same(2 * half_ln2),
            series(exp, lambda r: 1 + r, 2, False),
        ),
        Fit(
            "EXPM1",
            "expm1(r) = r + r^2 P(r) for |r| up to ln(2) / 2",
            (4, 9),
            -half_ln2,
            same(half_ln2),
            series(expm1, lambda r: r, 2, False),
        ),
        Fit(
            "LOG",
            "2 atanh(s) = 2 s + s^3 P(s^2) for |s| up to 3 - 2 sqrt(2)",
            (2, 6),
            0,
            same(log_reach),
            series(lambda s: 2 * atanh(s), lambda s: 2 * s, 3, True),
        ),
        Fit(
            "ERF",
            "erf(x) = u / sqrt(pi/4 + u^2), u = x + x^3 P(x^2), until erf rounds to 1",
            (7, 27),
            0,
            (mpf("3.8"), mpf("5.95")),
            erf_sample,
        ),
        Fit("SINH", "sinh(x) = x + x^3 P(x^2) for |x| up to 1", (2, 6), 0, same(1), odd(sinh)),
        Fit("ATAN", "atan(x) = x + x^3 P(x^2) for |x| up to 1", (7, 18), 0, same(1), odd(atan)),
        Fit("ASIN", "asin(x) = x + x^3 P(x^2) for |x| up to 1/2", (4, 11), 0, same("0.5"), odd(asin)),
        Fit("SIN", "sin(r) = r + r^3 P(r^2) for |r| up to pi/4", (2, 5), 0, same(quarter_pi), odd(sin)),
        Fit(
            "COS",
            "cos(r) = 1 + r^2 P(r^2) for |r| up to pi/4",
            (3, 5),
            0,
            same(quarter_pi),
            series(cos, lambda r: 1, 2, True),
        ),
    ]


def horner(coefficients: list[Real], x: Real) -> Real:
    total = mpf(0)
    for coefficient in reversed(coefficients):
        total = total * x + coefficient
    return total


def alternating_peaks(errors: list[Real], count: int) -> list[int]:
    """Returns the place of the largest error in each run of one sign, less the smallest at the ends."""
    peaks: list[int] = []
    for i, error in enumerate(errors):
        if not peaks or (error > 0) != (errors[peaks[-1]] > 0):
            peaks.append(i)
        elif abs(error) > abs(errors[peaks[-1]]):
            peaks[-1] = i
    while len(peaks) > count:
        peaks.pop(0 if abs(errors[peaks[0]]) < abs(errors[peaks[-1]]) else -1)
    return peaks


def remez(samples: list[tuple[Real, Real, Real]], degree: int) -> tuple[list[Real], Real]:
    """Returns the coefficients, lowest first, that minimise the largest weighted error, and that error."""
    reference = [(2 * i + 1) * len(samples) // (2 * degree + 4) for i in range(degree + 2)]
    for _ in range(MAX_EXCHANGES):
        points = [samples[i] for i in reference]
        rows = [[x**k for k in range(degree + 1)] + [(-1) ** j / weight] for j, (x, _, weight) in enumerate(points)]
        *coefficients, level = lu_solve(matrix(rows), matrix([ideal for _, ideal, _ in points]))
        errors = [(horner(coefficients, x) - ideal) * weight for x, ideal, weight in samples]
        worst = max(abs(error) for error in errors)
        if worst <= abs(level) * 1.001:
            return coefficients, worst
        reference = alternating_peaks(errors, degree + 2)
    raise ArithmeticError("the exchange does not converge")


def solve(fit: Fit, width: int) -> tuple[list[Real], Real]:
    # Midpoints of a Chebyshev grid: dense at the ends, where the error swings fastest, and never at zero.
    steps = ((1 - cos(pi * (i + 0.5) / GRID_POINTS)) / 2 for i in range(GRID_POINTS))
    return remez([fit.sample(fit.low + (fit.high[width] - fit.low) * step) for step in steps], fit.degrees[width])


def literals(coefficients: list[Real], bits: int) -> str:
    texts = []
    for coefficient in coefficients:
        with mp.workprec(bits):
            digits, exponent = float(+coefficient).hex().split("p")
        texts.append(f"{digits.rstrip('0')}p{int(exponent)}")
    return "new double[] {" + ", ".join(texts) + "}"


def declaration(fit: Fit) -> str:
    single, single_error = solve(fit, 0)
    double, double_error = solve(fit, 1)
    return (
        f"    /** {fit.formula}. Error {float(single_error):.1e} and {float(double_error):.1e}. */\n"
        f"    {fit.name}({literals(single, 24)}, {literals(double, 53)})"
    )


def main() -> None:
    mp.dps = 90
    constants = ",\n".join(declaration(fit) for fit in fits())
    TARGET.write_text(f"""package dev.weft.cpu.internal.math;

import dev.weft.array.DType;

/**
 * Minimax polynomials for f32 and f64, each with the relative error that it leaves before any rounding.
 *
 * <p>Written by {{@code src/main/python/coefficients.py}}: change that script, not this file.
 */
@SuppressWarnings("ImmutableEnumChecker") // The arrays never leave uncopied.
enum Coefficients {{
{constants};

    private final double[] forF32;
    private final double[] forF64;

    Coefficients(double[] forF32, double[] forF64) {{
        this.forF32 = forF32;
        this.forF64 = forF64;
    }}

    /** Returns the coefficients, the constant one first. */
    double[] of(DType dtype) {{
        return (dtype == DType.F32 ? forF32 : forF64).clone();
    }}
}}
""")


if __name__ == "__main__":
    main()
