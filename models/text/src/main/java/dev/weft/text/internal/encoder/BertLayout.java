package dev.weft.text.internal.encoder;

import static dev.weft.text.internal.encoder.NamedActivation.RELU;
import static dev.weft.text.internal.encoder.NamedActivation.TANH;

/** What tells BERT and its close relatives apart: mostly the names that transformers gives to the same things. */
@SuppressWarnings("ImmutableEnumChecker") // Its records hold only strings and enums.
enum BertLayout {
    BERT("bert", Keys.BERT, Block.BERT, new TextHead("pooler.dense", TANH, "classifier")),
    ROBERTA("roberta", Keys.BERT, Block.BERT, new TextHead("classifier.dense", TANH, "classifier.out_proj")),
    MPNET("mpnet", Keys.BERT, Block.MPNET, ROBERTA.head),
    DISTILBERT("distilbert", Keys.DISTILBERT, Block.DISTILBERT, new TextHead("pre_classifier", RELU, "classifier"));

    /** The keys in config.json. */
    record Keys(
            String hidden,
            String inner,
            String heads,
            String layers,
            String activation,
            String dropout,
            String attentionDropout) {
        static final Keys BERT = new Keys(
                "hidden_size",
                "intermediate_size",
                "num_attention_heads",
                "num_hidden_layers",
                "hidden_act",
                "hidden_dropout_prob",
                "attention_probs_dropout_prob");
        static final Keys DISTILBERT =
                new Keys("dim", "hidden_dim", "n_heads", "n_layers", "activation", "dropout", "attention_dropout");
    }

    /** The list of layers, and the modules of one. */
    record Block(
            String list,
            String query,
            String key,
            String value,
            String mix,
            String attentionNorm,
            String widen,
            String narrow,
            String outputNorm) {
        static final Block BERT = new Block(
                "encoder.layer",
                "attention.self.query",
                "attention.self.key",
                "attention.self.value",
                "attention.output.dense",
                "attention.output.LayerNorm",
                "intermediate.dense",
                "output.dense",
                "output.LayerNorm");
        static final Block MPNET = new Block(
                "encoder.layer",
                "attention.attn.q",
                "attention.attn.k",
                "attention.attn.v",
                "attention.attn.o",
                "attention.LayerNorm",
                "intermediate.dense",
                "output.dense",
                "output.LayerNorm");
        static final Block DISTILBERT = new Block(
                "transformer.layer",
                "attention.q_lin",
                "attention.k_lin",
                "attention.v_lin",
                "attention.out_lin",
                "sa_layer_norm",
                "ffn.lin1",
                "ffn.lin2",
                "output_layer_norm");
    }

    /** The two linear layers that classify a text by its first token. */
    record TextHead(String first, NamedActivation activation, String second) {}

    final String prefix;
    final Keys keys;
    final Block block;
    final TextHead head;

    BertLayout(String prefix, Keys keys, Block block, TextHead head) {
        this.prefix = prefix;
        this.keys = keys;
        this.block = block;
        this.head = head;
    }
}
