package dev.weft.onnx;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Graph;
import dev.weft.Program;
import dev.weft.array.NdArray;
import dev.weft.io.WeftFile;
import dev.weft.onnx.internal.check.Tolerance;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Compares models that have text with ONNX Runtime on seeded texts, as they are imported, saved and exported. */
class TextOperatorsTest {
    private static final String TOKENS = "in x string[n]; t = com.microsoft.Tokenizer(x) pad_value='#' ";
    private static final String WORDS = TOKENS + "mark=0 mincharnum=1 tokenexp='[a-c]+'; y = TfIdfVectorizer(t) "
            + "pool_strings={a¦b¦ab¦a¦b¦b¦b¦a¦b¦c} ngram_counts=[0,3,7] ngram_indexes=[5,0,1,3,2,4] "
            + "weights=[.5,2.,3.,.25,9.,1.5] ";
    private static final List<String> PIECES =
            List.of("a", "b", "c", "ab", "A", "É", "é", "€", " ", " ", " ", "  ", ",", "1", "the");

    @ParameterizedTest
    @ValueSource(
            strings = {
                "in x string[n,2]; in w string[2]; y = StringConcat(x,w); out y",
                "in x string[n,1]; in w string[1,n]; y = StringConcat(x,w); out y",
                "in x string[n]; in w string[n]; e = Equal(x,w); y = Cast(e) to=7; out y",
                "in x string[n]; const k string[1] ab; const f string[1] other; e = Equal(x,k); y = Where(e,f,x); out y",
                "in x string[n,2]; c = Concat(x,x) axis=1; t = Transpose(c); const i i64[2] -1 0; y = Gather(t,i) axis=1; out y",
                "in x string[n]; m = RegexFullMatch(x) pattern='(a|ab)*.?\\pL\\s*'; y = Cast(m) to=7; out y",
                "in x string[n]; y,z = StringSplit(x); out y z",
                "in x string[n,2]; y,z = StringSplit(x) maxsplit=1; out y z",
                "in x string[n]; y,z = StringSplit(x) delimiter='␣' maxsplit=2; out y z",
                "in x string[n]; y,z = StringSplit(x) delimiter='ab'; out y z",
                "in x string[n]; y = StringNormalizer(x) case_change_action=UPPER locale='C.UTF-8'; out y",
                "in x string[1,n]; y = StringNormalizer(x) stopwords={a¦é} locale='C.UTF-8'; out y",
                "in x string[n]; y = StringNormalizer(x) stopwords={a¦b} is_case_sensitive=1 locale='C.UTF-8' "
                        + "case_change_action=LOWER; out y",
                TOKENS + "mark=0 mincharnum=2 tokenexp='a|ab|\\pL+'; out t",
                TOKENS + "mark=1 mincharnum=1 tokenexp='\\b\\w\\w+\\b'; out t",
                TOKENS + "mark=0 mincharnum=1 separators={␣+¦,¦b}; out t",
                TOKENS + "mark=1 mincharnum=2 separators={a|ab}; out t",
                TOKENS + "mark=0 mincharnum=1 separators={}; out t",
                TOKENS + "mark=0 mincharnum=1 tokenexp='.'; out t",
                WORDS + "mode=TF min_gram_length=1 max_gram_length=3 max_skip_count=0; out y",
                WORDS + "mode=IDF min_gram_length=2 max_gram_length=3 max_skip_count=1; out y",
                WORDS + "mode=TFIDF min_gram_length=1 max_gram_length=2 max_skip_count=4; out y",
                "in x string[n,2]; y = ai.onnx.ml.OneHotEncoder(x) cats_strings={ab¦é¦¦a}; out y",
                "in x string[n]; y = ai.onnx.ml.LabelEncoder(x) keys_strings={a¦b¦É} values_strings={one¦two¦a}; out y",
                "in x string[n]; y = ai.onnx.ml.LabelEncoder(x) keys_strings={a¦␣} values_floats=[.5,2.] default_float=7.; out y",
                "in x string[n]; i = ai.onnx.ml.CategoryMapper(x) cats_strings={a¦b¦c} cats_int64s=[7,9,0] default_int64=8; "
                        + "y = ai.onnx.ml.CategoryMapper(i) cats_strings={p¦q} cats_int64s=[9,7] default_string=r; out i y",
                "in x string[n,3]; const i i64[2] 2 0; y = ai.onnx.ml.ArrayFeatureExtractor(x,i); out y",
                "in x f32[n,2]; l,s = ai.onnx.ml.LinearClassifier(x) classlabels_strings={no¦sí¦b} intercepts=[0.,0.,0.] "
                        + "coefficients=[1.,0.,0.,1.,-1.,0.]; y = StringConcat(l,l); out y s",
                "in x f32[n]; e = Exp(x); p = Mul(e,x); t = Cast(p) to=8; y = Cast(t) to=1; s = Cast(x) to=8; out y s",
                "in x f32[n]; i = Cast(x) to=7; t = Cast(i) to=8; y = StringConcat(t,t); out y"
            })
    void agreesWithOnnxRuntime(String statements) throws Exception {
        byte[] model = ModelText.model(20, statements);
        Graph graph = ModelStructureTest.load(model);
        Random random = new Random(1);
        try (Oracle oracle = new Oracle(model);
                Oracle exported = new Oracle(ReexportTest.exported(graph));
                Program imported = graph.compile();
                Program saved = reloaded(graph).compile()) {
            for (int rows : new int[] {1, 2, 1, 40, 1, 7}) {
                Map<String, NdArray> inputs = draw(imported, rows, random);
                Map<String, NdArray> actual = imported.run(inputs);
                oracle.run(inputs)
                        .forEach((name, expected) -> assertThat(
                                        new Tolerance(1e-6, 0).difference(actual.get(name), expected))
                                .as(
                                        "%s of %s",
                                        name,
                                        Arrays.deepToString(
                                                new Object[] {inputs.get("x").data()}))
                                .isEmpty());
                assertThat(saved.run(inputs)).isEqualTo(actual);
                exported.run(inputs)
                        .forEach((name, again) -> assertThat(new Tolerance(1e-6, 0).difference(actual.get(name), again))
                                .as("%s, exported", name)
                                .isEmpty());
            }
        }
    }

    static Graph reloaded(Graph graph) throws IOException {
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        WeftFile.write(file, graph);
        return WeftFile.read(new ByteArrayInputStream(file.toByteArray()));
    }

    private static Map<String, NdArray> draw(Program program, int rows, Random random) {
        Map<String, NdArray> inputs = new HashMap<>();
        program.inputs().forEach((name, spec) -> {
            long[] shape = Arrays.stream(spec.shape())
                    .map(length -> length < 0 ? rows : length)
                    .toArray();
            int count = (int) Arrays.stream(shape).reduce(1, (a, b) -> a * b);
            String[] texts = new String[count];
            float[] numbers = new float[count];
            for (int i = 0; i < count; i++) {
                texts[i] = random.ints(random.nextBoolean() ? 1 : random.nextInt(16), 0, PIECES.size())
                        .mapToObj(PIECES::get)
                        .collect(Collectors.joining());
                numbers[i] = (float) (random.nextGaussian() * Math.pow(10, random.nextInt(-7, 2)));
            }
            inputs.put(name, spec.isText() ? NdArray.of(texts, shape) : NdArray.of(numbers, shape));
        });
        return inputs;
    }
}
