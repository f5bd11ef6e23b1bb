package dev.weft.benchmarks.worker;

import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.Options;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** One JMH iteration in this JVM. The harness has done the forking, so that warm processes can take turns. */
public class Turn {
    private static volatile Runnable work = () -> {};

    @Benchmark
    public void call() {
        work.run();
    }

    /** Repeats the call for about this long, and returns the mean nanoseconds. */
    static double time(Runnable call, long millis) throws RunnerException {
        Options options = new OptionsBuilder()
                .include(Turn.class.getName())
                .forks(0)
                .warmupIterations(0)
                .measurementIterations(1)
                .measurementTime(TimeValue.milliseconds(millis))
                .mode(Mode.AverageTime)
                .timeUnit(TimeUnit.NANOSECONDS)
                .syncIterations(false)
                .shouldFailOnError(true)
                .verbosity(VerboseMode.SILENT)
                .build();
        work = call;
        try {
            return new Runner(options).runSingle().getPrimaryResult().getScore();
        } finally {
            work = () -> {};
        }
    }
}
