package dev.weft.internal.origin;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/**
 * Tells in which layer a call was made. A layer's {@code forward} is any method, and a stack shows only its class. But that
 * invocation has also read weights, and each of those knows the path of the layer of that class which holds it.
 */
final class LayerFinder {
    private LayerFinder() {}

    /** Returns words such as {@code in layer 'blocks.1' }, or none. A layer without weights goes by the one around it. */
    static String describe(RecordedCall call) {
        List<StackTraceElement> frames = call.frames();
        for (int inner = 0; inner < frames.size(); inner++) {
            String type = frames.get(inner).getClassName();
            List<RecordedCall> invocation = invocation(call, frames.size() - inner);
            Optional<String> path = invocation.stream()
                    .map(other -> other.layers.get(type))
                    .filter(Objects::nonNull)
                    .reduce(LayerFinder::commonPath);
            if (path.isPresent()) {
                return (path.get().isEmpty() ? "" : "in layer '" + path.get() + "' ")
                        + lastWeight(invocation.subList(0, invocation.indexOf(call)), path.get());
            }
        }
        return "";
    }

    /**
     * Returns the calls that one invocation of a method made, given one of them and the method's depth in its stack. A loop may
     * invoke the method many times from one line. Each time begins with the same call, which tells them apart.
     */
    private static List<RecordedCall> invocation(RecordedCall call, int depth) {
        RecordedCall first = call;
        while (first.previous != null && shareMethod(first.previous, call, depth)) {
            first = first.previous;
        }
        List<RecordedCall> calls = new ArrayList<>();
        boolean passed = false;
        for (RecordedCall other = first; other != null && shareMethod(other, call, depth); other = other.next) {
            if (other.frames().equals(first.frames())) {
                if (passed) {
                    break;
                }
                calls.clear();
            }
            calls.add(other);
            passed |= other == call;
        }
        return calls;
    }

    /** Tells whether two calls came through one method, which was itself called from the same lines. */
    private static boolean shareMethod(RecordedCall one, RecordedCall other, int depth) {
        List<StackTraceElement> a = one.frames();
        List<StackTraceElement> b = other.frames();
        int i = a.size() - depth;
        int j = b.size() - depth;
        return i >= 0
                && a.get(i).getClassName().equals(b.get(j).getClassName())
                && a.get(i).getMethodName().equals(b.get(j).getMethodName())
                && a.subList(i + 1, a.size()).equals(b.subList(j + 1, b.size()));
    }

    private static String commonPath(String one, String other) {
        String common = one;
        while (!common.isEmpty() && !(other + ".").startsWith(common + ".")) {
            common = common.substring(0, Math.max(0, common.lastIndexOf('.')));
        }
        return common;
    }

    /** A pretrained model is one layer whose weights have long names, and the latest of them tells more than the layer does. */
    private static String lastWeight(List<RecordedCall> earlier, String path) {
        return earlier.stream()
                .map(call -> call.weight)
                .filter(name -> !name.isEmpty())
                .reduce((before, after) -> after)
                .filter(name -> steps(name) > steps(path) + 2)
                .map(name -> "after the weight '" + name + "' ")
                .orElse("");
    }

    private static long steps(String path) {
        return path.isEmpty() ? 0 : path.chars().filter(c -> c == '.').count() + 1;
    }
}
