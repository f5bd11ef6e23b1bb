package example;

import java.util.List;
import org.springframework.ai.document.Document;
import org.springframework.ai.embedding.EmbeddingModel;
import org.springframework.ai.vectorstore.SimpleVectorStore;
import org.springframework.ai.vectorstore.VectorStore;
import org.springframework.boot.CommandLineRunner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;

/** Prints the fact that best answers the question in its first argument. Only application.properties names Weft. */
@SpringBootApplication
public class SearchApplication {
    private static final List<String> FACTS = List.of(
            "Income tax is due in April.",
            "A cat sleeps on the sofa all afternoon.",
            "The train to Basel leaves from platform nine.");

    public static void main(String[] args) {
        SpringApplication.run(SearchApplication.class, args);
    }

    @Bean
    CommandLineRunner search(EmbeddingModel model) {
        return args -> {
            VectorStore store = SimpleVectorStore.builder(model).build();
            store.add(FACTS.stream().map(Document::new).toList());
            System.out.println("best: " + store.similaritySearch(args[0]).get(0).getText());
        };
    }
}
