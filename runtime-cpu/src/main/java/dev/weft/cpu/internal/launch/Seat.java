package dev.weft.cpu.internal.launch;

import java.util.IdentityHashMap;
import org.jspecify.annotations.Nullable;

/** What one thread works with while it takes part in a lane's launches. */
public final class Seat {
    public static final int UNSTEADY = -1;

    /** Makes something of which each seat needs its own. It is compared by identity. */
    public interface Equipment<T> {
        T create(Seat seat);
    }

    private final IdentityHashMap<Equipment<?>, Object> equipment = new IdentityHashMap<>();

    private Object[] steady = {};
    private long steadyPeriod;

    void expectUnchanged(Object[] buffers) {
        steady = buffers;
        steadyPeriod++;
    }

    /** Returns a number that stays the same for as long as the steady buffers and their contents do. */
    public long steadyPeriod() {
        return steadyPeriod;
    }

    /** Returns which of the buffers that a running loop only reads this is, or {@link #UNSTEADY}. */
    public int placeAmongSteady(@Nullable Object buffer) {
        for (int place = 0; place < steady.length; place++) {
            if (steady[place] == buffer) {
                return place;
            }
        }
        return UNSTEADY;
    }

    @SuppressWarnings("unchecked")
    public <T> T equipment(Equipment<T> kind) {
        Object known = equipment.get(kind);
        if (known == null) {
            known = kind.create(this);
            equipment.put(kind, known);
        }
        return (T) known;
    }
}
