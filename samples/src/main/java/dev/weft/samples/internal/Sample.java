package dev.weft.samples.internal;

import java.util.concurrent.Callable;

/**
 * A program that {@code weft sample NAME} runs; {@link #call()} returns its exit code.
 *
 * <p>An implementation takes its name, description and options from picocli's annotations, and is listed in {@code
 * META-INF/services/dev.weft.samples.internal.Sample}.
 */
public interface Sample extends Callable<Integer> {}
