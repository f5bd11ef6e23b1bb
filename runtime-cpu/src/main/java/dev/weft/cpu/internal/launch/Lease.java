package dev.weft.cpu.internal.launch;

import java.lang.ref.WeakReference;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.function.Supplier;

/**
 * One launch's hold on equipment that lasts only while some launch holds it. That suits the scratch memory of the first tier, which is
 * collected once generated code has taken over.
 */
public final class Lease<T> {
    /** Makes such equipment. The launches that lease it share one for each seat. */
    public static final class Kind<T> implements Seat.Equipment<Kind.Shelf<T>> {
        /** A seat's place for the equipment. */
        public static final class Shelf<T> {
            private WeakReference<T> item = new WeakReference<>(null);
        }

        private final Supplier<T> maker;

        public Kind(Supplier<T> maker) {
            this.maker = maker;
        }

        @Override
        public Shelf<T> create(Seat seat) {
            return new Shelf<>();
        }
    }

    private final Kind<T> kind;
    private final Map<Seat, T> held = new WeakHashMap<>();

    public Lease(Kind<T> kind) {
        this.kind = kind;
    }

    /** Returns the seat's equipment. Only the first call for a seat allocates. */
    public synchronized T at(Seat seat) {
        T item = held.get(seat);
        if (item == null) {
            Kind.Shelf<T> shelf = seat.equipment(kind);
            item = shelf.item.get();
            if (item == null) {
                item = kind.maker.get();
                shelf.item = new WeakReference<>(item);
            }
            held.put(seat, item);
        }
        return item;
    }
}
