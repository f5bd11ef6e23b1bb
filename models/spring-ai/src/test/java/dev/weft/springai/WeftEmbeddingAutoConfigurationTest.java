package dev.weft.springai;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.text.Embedder;
import dev.weft.text.TokenCount;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.ai.document.Document;
import org.springframework.ai.embedding.EmbeddingModel;
import org.springframework.ai.embedding.EmbeddingOptions;
import org.springframework.ai.embedding.EmbeddingRequest;
import org.springframework.ai.embedding.EmbeddingResponse;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

/** The beans against the library, whose own tests hold it to Hugging Face's. The miniatures have a token a letter. */
class WeftEmbeddingAutoConfigurationTest {
    private static final Path MODELS =
            Path.of(System.getProperty("weft.root"), "models/text/src/test/resources/encoders");
    private static final ApplicationContextRunner APPLICATION = new ApplicationContextRunner()
            .withConfiguration(AutoConfigurations.of(WeftEmbeddingAutoConfiguration.class));

    @Test
    void onePropertyGivesAModelThatTellsQueriesFromDocuments() throws IOException {
        Embedder embedder = Embedder.load(MODELS.resolve("sentence"));

        with("sentence").run(context -> {
            EmbeddingModel model = context.getBean(EmbeddingModel.class);

            assertThat(model.dimensions()).isEqualTo(6);
            assertThat(model.embed("cat")).isEqualTo(embedder.forQueries().embed("cat"));
            assertThat(model.embed(new Document("cat")))
                    .isEqualTo(embedder.forDocuments().embed("cat"));
            assertThat(model.embed(List.of("cat", "dogs"))).containsExactly(embedder.embed(List.of("cat", "dogs")));
            assertThat(model.embed(List.of(new Document("cat"), new Document("dogs")), null, List::of))
                    .containsExactly(embedder.forDocuments().embed(List.of("cat", "dogs")));
        });
    }

    @Test
    void propertiesAndOptionsAreHonoured() throws IOException {
        Embedder embedder = Embedder.load(MODELS.resolve("bert"));

        with("bert")
                .withPropertyValues("spring.ai.weft.embedding.max-tokens=6", "spring.ai.weft.embedding.query-prompt=q")
                .run(context -> {
                    EmbeddingModel model = context.getBean(EmbeddingModel.class);
                    EmbeddingResponse response =
                            model.call(request(EmbeddingOptions.builder().dimensions(2)));

                    assertThat(model.embed("kitten")).isEqualTo(embedder.embed("qkit"));
                    assertThat(response.getResult().getOutput())
                            .isEqualTo(embedder.withDimension(2).embed("kitt"));
                    assertThat(response.getMetadata().getUsage().getNativeUsage())
                            .isEqualTo(new TokenCount(6, 2));
                    assertThatThrownBy(() -> model.call(
                                    request(EmbeddingOptions.builder().model("another"))))
                            .hasMessageContaining("another");
                });
    }

    @Test
    void callsAreObserved() {
        List<Observation.Context> seen = new ArrayList<>();
        ObservationRegistry registry = ObservationRegistry.create();
        registry.observationConfig().observationHandler(seen::add);

        with("bert")
                .withBean(ObservationRegistry.class, () -> registry)
                .run(context -> context.getBean(EmbeddingModel.class).embed("cat"));

        assertThat(seen).singleElement().asString().contains("gen_ai.system='weft'", "gen_ai.usage.input_tokens='5'");
    }

    @Test
    void withoutThePropertyOrWithAnotherProviderThereIsNoModel() {
        APPLICATION.run(context -> assertThat(context).doesNotHaveBean(EmbeddingModel.class));
        with("bert")
                .withPropertyValues("spring.ai.model.embedding=none")
                .run(context -> assertThat(context).doesNotHaveBean(EmbeddingModel.class));
    }

    @Test
    void aMissingModelStopsTheStartWithTheWayOut() {
        APPLICATION
                .withPropertyValues("spring.ai.weft.embedding.model=nobody/nothing")
                .run(context -> assertThat(context).getFailure().hasMessageContaining("hf download nobody/nothing"));
    }

    private static ApplicationContextRunner with(String model) {
        return APPLICATION.withPropertyValues("spring.ai.weft.embedding.model=" + MODELS.resolve(model));
    }

    private static EmbeddingRequest request(EmbeddingOptions.Builder options) {
        return new EmbeddingRequest(List.of("kitten"), options.build());
    }
}
