package dev.weft.nn;

import dev.weft.error.InvalidInputException;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Searches the fields of a model for a layer that it never declared, whose weights would be neither trained nor saved. */
final class ForgottenLayers {
    private final Predicate<Layer> isForgotten;
    private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());

    ForgottenLayers(Predicate<Layer> isForgotten) {
        this.isForgotten = isForgotten;
    }

    /** Throws if a field of the holder has such a layer: itself, or within arrays, collections, maps and records. */
    void requireNoneIn(Layer holder) {
        for (Class<?> type = holder.getClass(); type != Layer.class; type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                Layer found = search(valueOf(field, holder));
                if (found != null) {
                    throw new InvalidInputException(
                            "the " + nameOf(found.getClass()) + " in the field '"
                                    + field.getName() + "' of " + nameOf(type)
                                    + " was not registered with child, so its weights would be neither trained nor saved."
                                    + " Wrap it in child(name, layer), or make the field transient if it is no part of the model.");
                }
            }
        }
    }

    private @Nullable Layer search(@Nullable Object value) {
        if (value instanceof Layer layer) {
            return isForgotten.test(layer) ? layer : null;
        }
        if (value != null && seen.add(value)) {
            for (Object part : partsOf(value)) {
                Layer found = search(part);
                if (found != null) {
                    return found;
                }
            }
        }
        return null;
    }

    private static Collection<?> partsOf(Object value) {
        if (value instanceof Record) {
            return Arrays.stream(value.getClass().getDeclaredFields())
                    .map(field -> valueOf(field, value))
                    .toList();
        }
        if (value instanceof Object[] array) {
            return Arrays.asList(array);
        }
        if (value instanceof Map<?, ?> map) {
            return map.values();
        }
        if (value instanceof Optional<?> optional) {
            return optional.stream().toList();
        }
        return value instanceof Collection<?> collection ? collection : List.of();
    }

    /** Skips what an inner class has captured from around it, and the fields of a module that is not open. */
    private static @Nullable Object valueOf(Field field, Object holder) {
        boolean skipped = (field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) != 0 || field.isSynthetic();
        try {
            return skipped || !field.trySetAccessible() ? null : field.get(holder);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
    }

    private static String nameOf(Class<?> type) {
        return type.isAnonymousClass() ? type.getName() : type.getSimpleName();
    }
}
