package example;

import dev.langchain4j.data.segment.TextSegment;
import dev.langchain4j.model.embedding.EmbeddingModel;
import dev.langchain4j.rag.content.Content;
import dev.langchain4j.rag.content.aggregator.ReRankingContentAggregator;
import dev.langchain4j.rag.content.retriever.EmbeddingStoreContentRetriever;
import dev.langchain4j.rag.query.Query;
import dev.langchain4j.store.embedding.inmemory.InMemoryEmbeddingStore;
import dev.weft.langchain4j.WeftEmbeddingModel;
import dev.weft.langchain4j.WeftScoringModel;
import java.util.List;
import java.util.Map;

/** Retrieves two facts for the question in its first argument, reranks them, and prints the better. */
public final class Retrieval {
    private static final List<String> FACTS = List.of(
            "Income tax is due in April.",
            "A cat sleeps on the sofa all afternoon.",
            "The train to Basel leaves from platform nine.");

    public static void main(String[] args) {
        EmbeddingModel model = WeftEmbeddingModel.load("sentence-transformers/all-MiniLM-L6-v2");
        InMemoryEmbeddingStore<TextSegment> store = new InMemoryEmbeddingStore<>();
        List<TextSegment> segments = FACTS.stream().map(TextSegment::from).toList();
        store.addAll(model.embedAll(segments).content(), segments);

        Query query = Query.from(args[0]);
        List<Content> found = new EmbeddingStoreContentRetriever(store, model, 2).retrieve(query);
        List<Content> ranked = new ReRankingContentAggregator(
                        WeftScoringModel.load("cross-encoder/ms-marco-MiniLM-L6-v2"))
                .aggregate(Map.of(query, List.of(found)));
        System.out.println("best: " + ranked.get(0).textSegment().text());
    }
}
