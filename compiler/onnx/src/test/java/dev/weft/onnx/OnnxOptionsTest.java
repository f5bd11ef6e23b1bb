package dev.weft.onnx;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Device;
import dev.weft.Graph;
import dev.weft.Program;
import dev.weft.array.NdArray;
import dev.weft.error.UnsupportedModelException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;

class OnnxOptionsTest {
    private static final String TWO_HEADS = """
            in x f32[n,2]; in other f32[?,2]; hidden = Neg(x); sum = Add(hidden,other); y = local.Unheard(sum); out y""";
    private static final NdArray PAIR = NdArray.of(new float[] {1, 2}, 1, 2);

    @Test
    void givesInnerValuesAndDropsWhatTheyDoNotNeed() throws IOException {
        Graph graph = load(TWO_HEADS, OnnxOptions.defaults().outputs("hidden", "x"));

        assertThat(graph.inputs()).containsOnlyKeys("x");
        Map<String, NdArray> outputs = graph.compile().run(Map.of("x", PAIR));
        assertThat(outputs.keySet()).containsExactly("hidden", "x");
        assertThat(outputs.get("hidden").toFloatArray()).containsExactly(-1, -2);
    }

    @Test
    void exposesInnerValuesAfterTheOutputs() throws IOException {
        Graph graph = load(
                "in x f32[n,2]; hidden = Neg(x); y = Log(hidden); out y",
                OnnxOptions.defaults().expose("hidden", "y"));

        assertThat(graph.outputNames()).containsExactly("y", "hidden");
        assertThat(graph.outputs().get("hidden").evaluate(Map.of("x", PAIR))).hasToString("[[-1. -2.]]");
    }

    @Test
    void failuresOfARunNameTheNode() throws IOException {
        String model = "in x f32[n,2]; in i i64[1]; row = Gather(x,i); hidden = Neg(row); y = Log(hidden); out y";
        Program program =
                load(model, OnnxOptions.defaults()).compile(Device.cpu().checkFinite());

        assertThatThrownBy(() -> program.run(Map.of("x", PAIR, "i", NdArray.of(new long[] {0}, 1))))
                .hasMessage("Log: the result f32[1, 2] has a NaN, in Log giving 'y'");
        assertThatThrownBy(() -> program.run(Map.of("x", PAIR, "i", NdArray.of(new long[] {1}, 1))))
                .hasMessageEndingWith("out of range for an axis of size 1, in Gather giving 'row'");
    }

    @Test
    void avoidsAnInputOfATypeThatIsNotCovered() throws IOException {
        String model = "in x f32[1,2]; in list f32[*]; y = Neg(x); z = SequenceLength(list); out y z";

        assertThat(load(model, OnnxOptions.defaults().outputs("y")).inputs()).containsOnlyKeys("x");
        assertThatThrownBy(() -> load(model, OnnxOptions.defaults().outputs("z")))
                .isInstanceOf(UnsupportedModelException.class)
                .hasMessageContaining("a sequence as an input");
    }

    @Test
    void fixesAndRenamesDimensions() throws IOException {
        OnnxOptions sum = OnnxOptions.defaults().outputs("sum");

        Graph fixed = load(TWO_HEADS, sum.fixDimension("n", 3).fixDimension("other_dim0", 1));
        assertThat(fixed.outputs().get("sum").node().type()).hasToString("f32[3, 2]");
        Graph renamed = load(TWO_HEADS, sum.renameDimension("n", "rows").renameDimension("other_dim0", "rows"));
        assertThat(renamed.inputs().values())
                .allSatisfy(input -> assertThat(input.node().type()).hasToString("f32[rows, 2]"));
    }

    @Test
    void namesWhatTheModelHasInPlaceOfWhatItLacks() {
        assertThatThrownBy(() -> load(TWO_HEADS, OnnxOptions.defaults().outputs("Hid")))
                .hasMessageContainingAll("no value 'Hid'", "[y, hidden]");
        assertThatThrownBy(() -> load(TWO_HEADS, OnnxOptions.defaults().fixDimension("batch", 1)))
                .hasMessageContainingAll("'batch'", "[n, other_dim0]");
        assertThatThrownBy(() -> OnnxOptions.defaults().fixDimension("n", -1)).hasMessageContaining("-1");
        assertThatThrownBy(() -> OnnxOptions.defaults().fixDimension("n", 1).renameDimension("n", "m"))
                .hasMessageContaining("already");
    }

    private static Graph load(String model, OnnxOptions options) throws IOException {
        return Onnx.load(new ByteArrayInputStream(ModelText.model(13, model)), options);
    }
}
