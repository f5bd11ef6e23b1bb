package dev.weft.nn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.error.InvalidInputException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class ForgottenLayersTest {
    private record Pair(String name, Layer layer) {}

    private static class Holder extends Layer {
        final Linear<?, ?> declared = child("declared", linear());
        Object held;
        transient Layer teacher;

        Holder(Object held) {
            this.held = held;
        }
    }

    private static final class Model extends Layer {
        final Holder first = child("first", new Holder(null));
        final Holder second = child("second", new Holder(null) {});
    }

    @Test
    void aLayerThatWasNotRegisteredIsFoundWhereverItIsHeld() {
        Layer lost = linear();
        for (Object held : List.of(
                lost, new Layer[] {lost}, List.of(List.of(lost)), Map.of(1, new Pair("", lost)), Optional.of(lost))) {
            Model model = new Model();
            model.second.held = held;
            for (Consumer<Layer> use : List.<Consumer<Layer>>of(
                    Layer::parameters, Layer::states, Layer::snapshot, layer -> layer.load(Map.of()))) {
                assertThatThrownBy(() -> use.accept(model))
                        .isInstanceOf(InvalidInputException.class)
                        .hasMessageStartingWith(
                                "the Linear in the field 'held' of Holder was not registered with child");
            }
        }
    }

    @Test
    void aLayerMayReferToWhatIsDeclaredElsewhereHasNoWeightsOrIsTransient() {
        Model model = new Model();
        model.first.held = List.of(model, model.second.declared, new Dropout(0.5), new Model().first);
        model.first.teacher = linear();

        assertThat(model.parameters()).hasSize(4);
        assertThat(model.first.parameters()).containsOnlyKeys("declared.weight", "declared.bias");
    }

    private static Linear<?, ?> linear() {
        return new Linear<>(2, 2, Initializer.seeded(0));
    }
}
