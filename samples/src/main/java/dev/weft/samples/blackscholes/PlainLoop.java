package dev.weft.samples.blackscholes;

import static dev.weft.samples.blackscholes.BlackScholes.RATE;
import static dev.weft.samples.blackscholes.BlackScholes.VOLATILITY;

/** The same prices as one would compute them without Weft. */
final class PlainLoop {
    private PlainLoop() {}

    static void price(double[] spot, double[] strike, double[] years, double[] call, double[] put) {
        for (int i = 0; i < spot.length; i++) {
            double spread = Math.sqrt(years[i]) * VOLATILITY;
            double d1 = (Math.log(spot[i] / strike[i]) + years[i] * (RATE + VOLATILITY * VOLATILITY / 2)) / spread;
            double discounted = strike[i] * Math.exp(-RATE * years[i]);
            call[i] = spot[i] * normalCdf(d1) - discounted * normalCdf(d1 - spread);
            put[i] = call[i] - spot[i] + discounted;
        }
    }

    /** Java has no erf. This is formula 26.2.17 of Abramowitz and Stegun: the usual choice, fast, and good to 7.5e-8. */
    private static double normalCdf(double x) {
        double t = 1 / (1 + 0.2316419 * Math.abs(x));
        double series =
                t * (0.319381530 + t * (-0.356563782 + t * (1.781477937 + t * (-1.821255978 + t * 1.330274429))));
        double tail = Math.exp(-0.5 * x * x) * (1 / Math.sqrt(2 * Math.PI)) * series;
        return x < 0 ? tail : 1 - tail;
    }
}
