package dev.weft.optim;

import dev.weft.State;
import dev.weft.Tensor;
import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Gives each parameter its learning rate and its decay: those of the first {@link ParameterGroup} that admits it, or the optimiser's. */
final class Groups {
    private static final String RATE = "optimizer.learning_rate";

    private final Settings settings;
    private final State<Tensor> commonRate;
    private final Map<String, State<Tensor>> ownRates = new LinkedHashMap<>();
    private final Map<String, ParameterGroup> byParameter = new HashMap<>();

    Groups(Settings settings, Set<String> parameters) {
        this.settings = settings;
        this.commonRate = State.of(RATE, NdArray.scalar(settings.learningRate()));
        for (ParameterGroup group : settings.groups()) {
            parameters.stream().filter(group::admits).forEach(name -> byParameter.putIfAbsent(name, group));
            if (!byParameter.containsValue(group)) {
                throw new InvalidInputException("the group '" + group.name() + "' has no parameter: its test passes"
                        + " none that an earlier group has not taken. The parameters are " + parameters + ".");
            }
            group.ownLearningRate()
                    .ifPresent(rate ->
                            ownRates.put(group.name(), State.of(RATE + "." + group.name(), NdArray.scalar(rate))));
        }
    }

    List<State<Tensor>> states() {
        List<State<Tensor>> states = new ArrayList<>(List.of(commonRate));
        states.addAll(ownRates.values());
        return states;
    }

    State<Tensor> commonRate() {
        return commonRate;
    }

    State<Tensor> ownRate(String group) {
        State<Tensor> rate = ownRates.get(group);
        if (rate == null) {
            throw new InvalidInputException(
                    "no group '" + group + "' has a learning rate of its own. These do: " + ownRates.keySet());
        }
        return rate;
    }

    State<Tensor> rateOf(String parameter) {
        return groupOf(parameter).map(group -> ownRates.get(group.name())).orElse(commonRate);
    }

    WeightDecay decayOf(String parameter) {
        return settings.decayed().test(parameter)
                ? groupOf(parameter).flatMap(ParameterGroup::ownDecay).orElse(settings.decay())
                : WeightDecay.NONE;
    }

    private Optional<ParameterGroup> groupOf(String parameter) {
        return Optional.ofNullable(byParameter.get(parameter));
    }
}
