package dev.weft.internal.array;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.error.InsufficientMemoryException;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The elements of a constant, held once for all the graphs and programs that use it. They start as a plain array. A
 * runtime that packs them has its packed form take the array's place, and whoever then needs the array gets it
 * unpacked. The array itself is never written to, only let go.
 *
 * <p>Any other form, such as a copy on a GPU or the result of a computation, is shared by the programs that hold it and
 * goes with the last of them. All methods are thread-safe.
 */
public final class ConstantData {
    /** The passes fold constants up to this length anew for each program, so only their contents can identify them. */
    private static final int LONGEST_SMALL = 256;

    /** Something that is made from constants, and shared by all who ask for it under one key. */
    public interface Variant {
        long heapBytes();
    }

    /** Some or all of the elements, exactly as they are, in another order. */
    public interface Rearrangement extends Variant {
        /** Puts each of its elements where the plain array has it. */
        void unpackInto(Object array);
    }

    private final DType dtype;
    private final int length;
    private final Object identity;
    private final @Nullable PackedBlocks blocks;

    /** Null once the elements are held by {@link #replacements}. */
    private @Nullable Object plain;

    private List<Rearrangement> replacements = List.of();

    /** The array that programs read, for as long as any of them lives. */
    private @Nullable Reference<Object> lent;

    /** Held while a variant is made, so that programs that compile at the same time make it once. */
    private final Lock sharing = new ReentrantLock();

    private final Map<Object, Reference<Variant>> variants = new HashMap<>();

    private volatile String name = "";

    /** Adopts an array that nobody will write to. Complex numbers count as two elements of their real type. */
    public ConstantData(DType dtype, Object array) {
        this.dtype = dtype.realType();
        this.length = Array.getLength(array);
        this.identity = isSmall() ? NdArray.of(this.dtype, array, length) : new Object();
        this.blocks = null;
        this.plain = array;
    }

    /** Holds a block-quantised weight, whose elements are its dequantised values. */
    public ConstantData(PackedBlocks blocks) {
        this.dtype = DType.F32;
        this.length = blocks.layout().length();
        this.identity = new Object();
        this.blocks = blocks;
        this.replacements = List.of(blocks);
    }

    /** Returns the packed form of a block-quantised weight, which it keeps for good. Runtimes should read that. */
    public @Nullable PackedBlocks blocks() {
        return blocks;
    }

    /** Returns what a model's file calls these elements, or the empty string. */
    public String name() {
        return name;
    }

    public void setName(String nameInFile) {
        name = nameInFile;
    }

    public DType dtype() {
        return dtype;
    }

    public int length() {
        return length;
    }

    public long bytes() {
        return (long) length * dtype.bytes();
    }

    /** Returns what stands for these elements in the key of a variant. It keeps no large array alive. */
    public Object identity() {
        return identity;
    }

    /** Returns the plain array for a passing use. If it has been replaced, each call may unpack it anew. */
    public synchronized Object read() {
        Object array = existingArray();
        return array != null ? array : unpack();
    }

    /** Puts the elements in an array, from this position on. Split ones need no other array on the way. */
    public synchronized void copyInto(Object array, int offset) {
        if (isSplit()) {
            ((Pieces) replacements.get(0)).copyInto(array, offset);
        } else {
            System.arraycopy(read(), 0, array, offset, length);
        }
    }

    /** Returns the plain array for a program to keep. All who borrow it meanwhile get the same one. */
    public synchronized Object borrow() {
        Object array = read();
        if (isSplit()) {
            plain = array;
            replacements = List.of();
        }
        lent = new WeakReference<>(array);
        return array;
    }

    /** Holds the elements in short arrays, which waste no heap, until a runtime gives them a form that it can read. */
    public synchronized void split() {
        replaceBy(List.of(new Pieces(dtype, read())));
    }

    public synchronized boolean isSplit() {
        return !replacements.isEmpty() && replacements.get(0) instanceof Pieces;
    }

    /** Lets go of the plain array in favour of parts that hold every element between them. */
    public synchronized void replaceBy(List<? extends Rearrangement> parts) {
        if (!isSmall() && blocks == null) {
            replacements = List.copyOf(parts);
            plain = null;
        }
    }

    /**
     * Returns the variant with this key, and makes it if nobody holds one.
     *
     * @param claim tells whether an existing variant can still be used
     * @param maker may read any constant, but must not ask for the variant of another
     */
    public <V extends Variant> V share(Object key, Class<V> type, Predicate<V> claim, Supplier<V> maker) {
        sharing.lock();
        try {
            V known = type.cast(find(key));
            if (known != null && claim.test(known)) {
                return known;
            }
            variants.values().removeIf(variant -> variant.refersTo(null));
            V made = maker.get();
            variants.put(key, new WeakReference<>(made));
            return made;
        } finally {
            sharing.unlock();
        }
    }

    /** As {@link #share(Object, Class, Predicate, Supplier)}, for a variant that is good for as long as it exists. */
    public <V extends Variant> V share(Object key, Class<V> type, Supplier<V> maker) {
        return share(key, type, any -> true, maker);
    }

    /** Returns the variant with this key, if one exists. */
    public @Nullable Variant find(Object key) {
        sharing.lock();
        try {
            Reference<Variant> variant = variants.get(key);
            return variant == null ? null : variant.get();
        } finally {
            sharing.unlock();
        }
    }

    /** Returns what the elements take on the heap at present, in all their forms. */
    public long heapBytes() {
        sharing.lock();
        try {
            long total = existingArray() != null || isSplit() ? bytes() : 0;
            total += blocks == null ? 0 : blocks.heapBytes();
            for (Reference<Variant> reference : variants.values()) {
                Variant variant = reference.get();
                total += variant == null ? 0 : variant.heapBytes();
            }
            return total;
        } finally {
            sharing.unlock();
        }
    }

    private boolean isSmall() {
        return length <= LONGEST_SMALL;
    }

    private synchronized @Nullable Object existingArray() {
        return plain != null || lent == null ? plain : lent.get();
    }

    private Object unpack() {
        Object array;
        try {
            array = Array.newInstance(dtype.storageType(), length);
        } catch (OutOfMemoryError e) {
            throw new InsufficientMemoryException(
                    "the heap has no room to unpack a weight of " + length + " " + dtype + " values. Raise -Xmx.", e);
        }
        replacements.forEach(part -> part.unpackInto(array));
        return array;
    }
}
