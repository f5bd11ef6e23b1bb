package dev.weft.cpu.internal.math;

import dev.weft.array.DType;

/**
 * Minimax polynomials for f32 and f64, each with the relative error that it leaves before any rounding.
 *
 * <p>Written by {@code src/main/python/coefficients.py}: change that script, not this file.
 */
@SuppressWarnings("ImmutableEnumChecker") // The arrays never leave uncopied.
enum Coefficients {
    /** exp(r) = 1 + r + r^2 P(r) for |r| up to ln 2. Error 1.4e-08 and 1.0e-17. */
    EXP(
            new double[] {0x1.00000cp-1, 0x1.55551p-3, 0x1.554a08p-5, 0x1.112844p-7, 0x1.71bc58p-10, 0x1.9b49bap-13},
            new double[] {
                0x1.ffffffffffff3p-2,
                0x1.55555555555b7p-3,
                0x1.5555555556941p-5,
                0x1.1111111108262p-7,
                0x1.6c16c169c110dp-10,
                0x1.a01a01b2364afp-13,
                0x1.a01a0580d08ebp-16,
                0x1.71de2a014b73fp-19,
                0x1.27e1ca95f1a1cp-22,
                0x1.ae7132c6d94b1p-26,
                0x1.217a66da5d25bp-29,
                0x1.5e6d65a050308p-33
            }),
    /** expm1(r) = r + r^2 P(r) for |r| up to ln(2) / 2. Error 1.3e-08 and 1.8e-17. */
    EXPM1(new double[] {0x1.fffffep-2, 0x1.5554bp-3, 0x1.555674p-5, 0x1.122776p-7, 0x1.6bec16p-10}, new double[] {
        0x1.0000000000005p-1,
        0x1.5555555555539p-3,
        0x1.55555555522b8p-5,
        0x1.1111111118f88p-7,
        0x1.6c16c17edb867p-10,
        0x1.a01a01752223bp-13,
        0x1.a019a76fd50d7p-16,
        0x1.71de87e79367fp-19,
        0x1.28a1df5cadd36p-22,
        0x1.ae6bd9d920e42p-26
    }),
    /** 2 atanh(s) = 2 s + s^3 P(s^2) for |s| up to 3 - 2 sqrt(2). Error 8.0e-10 and 1.2e-18. */
    LOG(new double[] {0x1.55557ap-1, 0x1.995edp-2, 0x1.31e0d8p-2}, new double[] {
        0x1.5555555555592p-1,
        0x1.999999997fee8p-2,
        0x1.24924941e0cd8p-2,
        0x1.c71c521645f99p-3,
        0x1.74663c53fb041p-3,
        0x1.39a1fba8c2645p-3,
        0x1.2f02e439e16d5p-3
    }),
    /** erf(x) = u / sqrt(pi/4 + u^2), u = x + x^3 P(x^2), until erf rounds to 1. Error 4.1e-08 and 2.4e-17. */
    ERF(
            new double[] {
                0x1.36905ap-2,
                0x1.242144p-4,
                0x1.6dc6fap-7,
                0x1.521836p-10,
                0x1.62cbep-14,
                0x1.6e70fep-16,
                -0x1.6e3704p-20,
                0x1.9c0814p-23
            },
            new double[] {
                0x1.3690b863e3be4p-2,
                0x1.24132781be19dp-4,
                0x1.6f0fefb4260bep-7,
                0x1.44f30d3061299p-10,
                0x1.ea54d41683622p-14,
                0x1.6981e581679a2p-17,
                0x1.563dedfeab305p-21,
                0x1.05f54de7a78c7p-26,
                0x1.885be8b647de4p-28,
                0x1.0efb4b924b0b3p-32,
                -0x1.b55a64574ceap-35,
                -0x1.61633420dea0dp-36,
                0x1.9659f272bdff4p-37,
                -0x1.9a8077625d53cp-39,
                0x1.18a81d759f121p-41,
                -0x1.2018bf7aaf184p-44,
                0x1.ce76c6612a264p-48,
                -0x1.26fed7e36c1b3p-51,
                0x1.2c26c02598192p-55,
                -0x1.e45344950d99ap-60,
                0x1.3123837d69c85p-64,
                -0x1.23ac19b33284dp-69,
                0x1.8ff6338463edcp-75,
                -0x1.57cf5beb1ddb6p-81,
                0x1.7571635627e34p-89,
                0x1.3627407a8df3bp-94,
                -0x1.73f3a4d55d7edp-100,
                0x1.0d1df8e51eb18p-107
            }),
    /** sinh(x) = x + x^3 P(x^2) for |x| up to 1. Error 2.4e-08 and 8.6e-20. */
    SINH(new double[] {0x1.555598p-3, 0x1.10f77cp-7, 0x1.ab3c5ap-13}, new double[] {
        0x1.5555555555556p-3,
        0x1.11111111110a6p-7,
        0x1.a01a01a028996p-13,
        0x1.71de3a465b741p-19,
        0x1.ae64671ad4658p-26,
        0x1.611a563854f2fp-33,
        0x1.b4c7528ded888p-41
    }),
    /** atan(x) = x + x^3 P(x^2) for |x| up to 1. Error 1.7e-08 and 2.8e-17. */
    ATAN(
            new double[] {
                -0x1.5554dcp-2,
                0x1.9978f4p-3,
                -0x1.230ae2p-3,
                0x1.b4e168p-4,
                -0x1.35573cp-4,
                0x1.61ff1ep-5,
                -0x1.0c2dacp-6,
                0x1.7ed576p-9
            },
            new double[] {
                -0x1.555555555544cp-2,
                0x1.999999998410bp-3,
                -0x1.2492491fa2298p-3,
                0x1.c71c709e239abp-4,
                -0x1.745d0231d3448p-4,
                0x1.3b12b2f2c6e94p-4,
                -0x1.11089d52a45e8p-4,
                0x1.e1781abd160b6p-5,
                -0x1.ad32c8e62cec9p-5,
                0x1.7ee4235bfa606p-5,
                -0x1.4f458c0395cc6p-5,
                0x1.171699ea253f7p-5,
                -0x1.a728b56b8a02ap-6,
                0x1.162e5f489014ep-6,
                -0x1.2cfab9bf80836p-7,
                0x1.f9742a3c27911p-9,
                -0x1.312fdf6bfc96dp-10,
                0x1.d3c584dacea93p-13,
                -0x1.53eeb74af2934p-16
            }),
    /** asin(x) = x + x^3 P(x^2) for |x| up to 1/2. Error 4.8e-09 and 1.5e-17. */
    ASIN(new double[] {0x1.5555c8p-3, 0x1.3301e6p-4, 0x1.747e2cp-5, 0x1.8c295cp-6, 0x1.596c38p-5}, new double[] {
        0x1.555555555539p-3,
        0x1.333333336e78cp-4,
        0x1.6db6db427eb77p-5,
        0x1.f1c72c37c3b31p-6,
        0x1.6e89f459ca257p-6,
        0x1.1c6be049e7999p-6,
        0x1.c6fdda487ecf1p-7,
        0x1.8ec266db95bf6p-7,
        0x1.abd4199043e98p-8,
        0x1.3ff19ad022e1ep-6,
        -0x1.09ce99d4bcdbap-6,
        0x1.056beed0de111p-5
    }),
    /** sin(r) = r + r^3 P(r^2) for |r| up to pi/4. Error 4.1e-09 and 4.2e-18. */
    SIN(new double[] {-0x1.555544p-3, 0x1.1106d4p-7, -0x1.9920c8p-13}, new double[] {
        -0x1.5555555555547p-3,
        0x1.111111110f52ap-7,
        -0x1.a01a019ba68eep-13,
        0x1.71de351a19431p-19,
        -0x1.ae5e1c58c9d4fp-26,
        0x1.5d7d6cf676e99p-33
    }),
    /** cos(r) = 1 + r^2 P(r^2) for |r| up to pi/4. Error 7.1e-11 and 7.0e-17. */
    COS(new double[] {-0x1.p-1, 0x1.55553ap-5, -0x1.6c0754p-10, 0x1.98f226p-16}, new double[] {
        -0x1.fffffffffff89p-2,
        0x1.555555554e5f1p-5,
        -0x1.6c16c1635d4bfp-10,
        0x1.a019f784e59a6p-16,
        -0x1.27df0a0eb9c0bp-22,
        0x1.1b7a0f5dacb61p-29
    });

    private final double[] forF32;
    private final double[] forF64;

    Coefficients(double[] forF32, double[] forF64) {
        this.forF32 = forF32;
        this.forF64 = forF64;
    }

    /** Returns the coefficients, the constant one first. */
    double[] of(DType dtype) {
        return (dtype == DType.F32 ? forF32 : forF64).clone();
    }
}
