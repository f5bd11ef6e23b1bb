package dev.weft.cpu.internal.emit.sweep;

import com.palantir.javapoet.TypeSpec;
import dev.weft.cpu.internal.hotspot.VectorLoop;

/**
 * The source of a {@link VectorLoop}.
 *
 * @param key equal for loops that are the same
 * @param listing the class for people to read
 * @param definition the class to compile, which can also practise
 * @param declaration the class with no code, against which kernels are compiled
 */
public record EmittedLoop(String name, String key, TypeSpec listing, TypeSpec definition, TypeSpec declaration) {}
