package dev.weft.onnx;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Graph;
import dev.weft.Program;
import dev.weft.Tensor;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.error.BadRequestException;
import dev.weft.error.InvalidInputException;
import dev.weft.error.UnsupportedModelException;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a program that takes or gives text offers and refuses. */
class TextModelsTest {
    private static final String GREETING = "in x string[n]; const k string[1] !; y = StringConcat(x,k); out y";

    @Test
    void describesTextAndFillsTheCallersArrays() throws IOException {
        Program program = load(GREETING).compile();
        assertThat(program.inputs().get("x")).hasToString("x: text[n]");
        assertThat(program.outputs().get("y").isText()).isTrue();
        Map<String, NdArray> outputs = program.allocateOutputs(Map.of("x", texts("a", "b")));
        program.runInto(Map.of("x", texts("día", null)), outputs);
        assertThat(outputs.get("y")).isEqualTo(texts("día!", "!"));
        assertThat(program.run(Map.of("x", texts())).get("y")).isEqualTo(texts());
    }

    @Test
    void namesAnInputOfTheWrongKind() throws IOException {
        Program program = load(GREETING).compile();
        assertThatThrownBy(() -> program.run(Map.of("x", NdArray.of(new long[] {1}, 1))))
                .isInstanceOf(BadRequestException.class)
                .hasMessageContaining("input 'x' is text, but the array holds i64[1]");
        assertThatThrownBy(() -> program.run(Map.of())).hasMessage("missing input 'x'. The program has the inputs [x]");
        Program numeric = load("in x i64[n]; y = Neg(x); out y").compile();
        assertThatThrownBy(() -> numeric.run(Map.of("x", texts("1"))))
                .isInstanceOf(BadRequestException.class)
                .hasMessageContaining("input 'x' holds text");
    }

    @Test
    void keepsCodesFromTensors() throws IOException {
        Graph model = load(GREETING);
        Graph caller = new Graph();
        Tensor numbers = caller.input("x", DType.I64, 2);
        assertThatThrownBy(() -> caller.call(model, Map.of("x", numbers))).hasMessageContaining("works on text");
        assertThatThrownBy(model::outputs).hasMessageContaining("works on text");
    }

    @Test
    void givesTheMatrixAndTheLabelsOfAZipMap() throws IOException {
        Graph graph = load("in x f32[n,2]; m = ai.onnx.ml.ZipMap(x) classlabels_strings={no¦sí}; y = Identity(m); "
                + "z = ai.onnx.ml.ZipMap(x) classlabels_int64s=[7,-1]; out y z");
        assertThat(graph.outputs()).containsOnlyKeys("y", "z");
        Program program = TextOperatorsTest.reloaded(graph).compile();
        NdArray scores = NdArray.of(new float[] {.25f, .75f}, 1, 2);
        assertThat(program.run(Map.of("x", scores)).get("y")).isEqualTo(scores);
        assertThat(program.outputs().get("y").classLabels()).contains(texts("no", "sí"));
        assertThat(program.outputs().get("z").classLabels()).contains(NdArray.of(new long[] {7, -1}, 2));
        graph.outputs().get("y").watch("y");
        assertThat(graph.compile().outputs().get("y").classLabels()).contains(texts("no", "sí"));
    }

    @Test
    void keepsTheRowOfADocumentThatIsAStopWord() throws IOException {
        Program program = load("""
                in x string[n]; s = StringNormalizer(x) stopwords={the} case_change_action=LOWER
                t = com.microsoft.Tokenizer(s) tokenexp='\\w+' pad_value='#' mark=0 mincharnum=1
                y = TfIdfVectorizer(t) pool_strings={cat} ngram_counts=[0] ngram_indexes=[0] mode=TF; out y""").compile();
        assertThat(program.run(Map.of("x", texts("Cat cat", "The", "cat"))).get("y"))
                .isEqualTo(NdArray.of(new float[] {2, 0, 1}, 3, 1));
    }

    @Test
    void countsCharactersAndNotJavasHalvesOfThem() throws IOException {
        Program program = load("in x string[n]; y = com.microsoft.Tokenizer(x) tokenexp='\\S+' mincharnum=2; out y")
                .compile();
        assertThat(program.run(Map.of("x", texts("😀 😀é a"))).get("y").toStringArray())
                .containsExactly("😀é");
    }

    @Test
    void passesTextThroughABranch() throws IOException {
        byte[] model = new ModelText(20)
                .subgraph("yes", "a = Identity(x); out a")
                .subgraph("no", "b = Constant() value_strings={none}; out b")
                .main("in x string[1]; in c bool[]; y = If(c) then_branch=&yes else_branch=&no; out y");
        Program program = ModelStructureTest.load(model).compile();
        assertThat(program.run(Map.of("x", texts("it"), "c", NdArray.scalar(true)))
                        .get("y"))
                .isEqualTo(texts("it"));
        assertThat(program.run(Map.of("x", texts("it"), "c", NdArray.scalar(false)))
                        .get("y"))
                .isEqualTo(texts("none"));
    }

    /** A search that goes back would try 2 to the power of 200,000 ways here, and one that starts anew 20 billion. */
    @Test
    void noPatternHangsARun() throws IOException {
        Program program = load("""
                in x string[n]; m = RegexFullMatch(x) pattern='(a*)*(a|aa)+b'
                t = com.microsoft.Tokenizer(x) tokenexp='(a|aa)+b' pad_value='#' mark=0 mincharnum=1; out m t""").compile();
        Map<String, NdArray> outputs = program.run(Map.of("x", texts("a".repeat(200_000))));
        assertThat(outputs.get("m").toBooleanArray()).containsExactly(false);
        assertThat(outputs.get("t").shape()).containsExactly(1, 0);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            y = Add(x,x)                             | Add giving 'y': unsupported: text as input 0 ('x') | true
            y = RegexFullMatch(x) pattern='(a)\\1'   | RegexFullMatch giving 'y'                          | true
            const k i64[1] 0; y = Equal(x,k)         | its inputs mix text and numbers                    | false
            const k i64[1] 0; y = StringConcat(x,k)  | its inputs must be text                            | false
            y = StringConcat(x)                      | it must have 2 inputs                              | false
            y = TfIdfVectorizer(x) pool_int64s=[1]   | it looks up numbers, but its input is text         | false
            """)
    void refusesWhatCannotTakeText(String statements, String cause, boolean unsupported) {
        assertThatThrownBy(() -> load("in x string[n]; " + statements + "; out y"))
                .isInstanceOf(unsupported ? UnsupportedModelException.class : InvalidInputException.class)
                .hasMessageContaining(cause);
    }

    private static Graph load(String statements) throws IOException {
        return ModelStructureTest.load(ModelText.model(20, statements));
    }

    private static NdArray texts(String... texts) {
        return NdArray.of(texts, texts.length);
    }
}
