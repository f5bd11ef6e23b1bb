package dev.weft.internal.origin;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One call of the DSL. It keeps the stack as the JVM captures it, which takes microseconds, and reads that only when a message
 * needs it. A graph's calls form a chain, in which {@link LayerFinder} looks for the weights that were read around each.
 */
public final class RecordedCall implements Origin {
    /** A stack takes about a kilobyte, so the calls after so many keep none. */
    private static final int MOST_STACKS = 50_000;

    private final int number;
    final @Nullable RecordedCall previous;

    @Nullable
    RecordedCall next;

    /** The name of the weight that this call reads, or nothing. */
    String weight = "";

    /** The paths of the layers that hold the weight, by the names of their classes. */
    Map<String, String> layers = Map.of();

    private @Nullable Throwable stack;
    private volatile @Nullable List<StackTraceElement> frames;
    private volatile @Nullable String place;

    /** Compiled on the first message, not while recording. */
    private static final class Packages {
        static final Pattern OPERATIONS = Pattern.compile("dev\\.weft\\.(internal\\..*|[^.]*)|java\\..*");
        static final Pattern LIBRARIES =
                Pattern.compile(OPERATIONS + "|dev\\.weft\\.(nn|optim|onnx|text)\\..*|jdk\\..*");
    }

    /** Begins the first call of a graph. */
    public RecordedCall() {
        this(null);
    }

    private RecordedCall(@Nullable RecordedCall previous) {
        this.previous = previous;
        this.number = previous == null ? 0 : previous.number + 1;
    }

    /** Notes that this call reads a weight, which layers of these classes hold at these paths. */
    public void reads(String name, Map<String, String> holders) {
        weight = name;
        layers = holders;
    }

    /** Takes the present stack as this call's, and begins the next call. */
    public RecordedCall finish() {
        stack = number < MOST_STACKS ? new Throwable() : null;
        next = new RecordedCall(this);
        return next;
    }

    /** Gives the method of the DSL, and that of the layer or optimiser which called it, if any did. */
    @Override
    public String operation() {
        StackTraceElement called = outermostOf(Packages.OPERATIONS);
        StackTraceElement library = outermostOf(Packages.LIBRARIES);
        if (called == null || library == null) {
            return "";
        }
        return called.getMethodName() + (called == library ? "" : " in " + method(library));
    }

    @Override
    public String place() {
        String known = place;
        if (known == null) {
            int own = framesWithin(Packages.LIBRARIES);
            known = own == frames().size() ? "" : LayerFinder.describe(this) + "at " + line(frames().get(own));
            place = known;
        }
        return known;
    }

    /** Returns the stack, innermost first. */
    List<StackTraceElement> frames() {
        List<StackTraceElement> known = frames;
        if (known == null) {
            known = stack == null ? List.of() : Arrays.asList(stack.getStackTrace());
            frames = known;
        }
        return known;
    }

    private int framesWithin(Pattern packages) {
        return (int) frames().stream()
                .takeWhile(frame -> packages.matcher(frame.getClassName()).matches())
                .count();
    }

    private @Nullable StackTraceElement outermostOf(Pattern packages) {
        return frames().subList(0, framesWithin(packages)).stream()
                .filter(frame -> frame.getClassName().startsWith("dev.weft."))
                .reduce((inner, outer) -> outer)
                .orElse(null);
    }

    private static String line(StackTraceElement frame) {
        boolean known = frame.getFileName() != null && frame.getLineNumber() > 0;
        return method(frame) + (known ? "(" + frame.getFileName() + ":" + frame.getLineNumber() + ")" : "");
    }

    private static String method(StackTraceElement frame) {
        return frame.getClassName().substring(frame.getClassName().lastIndexOf('.') + 1) + "." + frame.getMethodName();
    }
}
