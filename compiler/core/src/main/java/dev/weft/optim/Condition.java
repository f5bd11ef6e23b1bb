package dev.weft.optim;

import dev.weft.State;
import dev.weft.Tensor;
import org.jspecify.annotations.Nullable;

/** Decides in each run whether states take their new values. Without a test they always do, at no cost. */
record Condition(@Nullable Tensor test) {
    static final Condition ALWAYS = new Condition(null);

    Condition and(Tensor further) {
        return new Condition(test == null ? further : test.and(further));
    }

    Tensor choose(Tensor fresh, Tensor old) {
        return test == null ? fresh : test.choose(fresh, old);
    }

    void assign(State<Tensor> state, Tensor fresh) {
        fresh.graph().assign(state, choose(fresh, fresh.graph().read(state)));
    }
}
