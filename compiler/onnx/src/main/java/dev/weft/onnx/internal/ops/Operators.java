package dev.weft.onnx.internal.ops;

import dev.weft.internal.graph.Node;
import dev.weft.onnx.internal.lower.Call;
import dev.weft.onnx.internal.lower.OperatorTable;
import java.util.Optional;
import java.util.Set;

/** Every supported operator. */
public final class Operators {
    private static final String MACHINE_LEARNING = "ai.onnx.ml.";
    private static final String MICROSOFT = "com.microsoft.";

    /** Each domain has a class of its own, so that only a model which uses it loads its families. */
    private static final class Standard {
        static final OperatorTable TABLE = new OperatorTable("");

        static {
            ElementwiseOps.register(TABLE);
            ActivationOps.register(TABLE);
            ReductionOps.register(TABLE);
            CreationOps.register(TABLE);
            LayoutOps.register(TABLE);
            SlicingOps.register(TABLE);
            IndexingOps.register(TABLE);
            NormalisationOps.register(TABLE);
            MatrixOps.register(TABLE);
            QuantisationOps.register(TABLE);
            QLinearOps.register(TABLE);
            SequenceOps.register(TABLE);
            BranchOps.register(TABLE);
            LoopOps.register(TABLE);
            ScanOps.register(TABLE);
            RecurrentOps.register(TABLE);
            ResizeOps.register(TABLE);
            ConvolutionOps.register(TABLE);
            PoolingOps.register(TABLE);
            AttentionOps.register(TABLE);
            RotaryOps.register(TABLE);
            LinearAttentionOps.register(TABLE);
            SamplingOps.register(TABLE);
            RegionPoolingOps.register(TABLE);
            PlacementOps.register(TABLE);
            SelectionOps.register(TABLE);
            SignalOps.register(TABLE);
            LossOps.register(TABLE);
            RandomOps.register(TABLE);
            TextOps.register(
                    TABLE, "RegexFullMatch", "StringConcat", "StringNormalizer", "StringSplit", "TfIdfVectorizer");
        }
    }

    private static final class MachineLearning {
        static final OperatorTable TABLE = new OperatorTable(MACHINE_LEARNING);

        static {
            TextOps.register(TABLE, "CategoryMapper", "ZipMap");
            TreeOps.register(TABLE);
            LinearModelOps.register(TABLE);
            SvmOps.register(TABLE);
            FeatureOps.register(TABLE);
            EncoderOps.register(TABLE);
        }
    }

    private static final class Microsoft {
        static final OperatorTable TABLE = new OperatorTable(MICROSOFT);

        static {
            FusedOps.register(TABLE);
            FusedNormOps.register(TABLE);
            MultiHeadOps.register(TABLE);
            GroupQueryOps.register(TABLE);
            RotaryOps.registerMicrosoft(TABLE);
            QuantisationOps.registerMicrosoft(TABLE);
            QLinearOps.registerMicrosoft(TABLE);
            BlockOps.register(TABLE);
            TextOps.register(TABLE, "Tokenizer");
        }
    }

    private Operators() {}

    /** Looks up a name as a node has it: after its domain and a dot, unless that is ONNX's own. */
    public static Optional<OperatorTable.Operator> find(String name) {
        if (name.startsWith(MACHINE_LEARNING)) {
            return MachineLearning.TABLE.find(name);
        }
        return name.startsWith(MICROSOFT) ? Microsoft.TABLE.find(name) : Standard.TABLE.find(name);
    }

    /** Returns the first result of one of ONNX's own operators, which is part of another's work. */
    static Node apply(String name, Call call) {
        return Standard.TABLE.find(name).orElseThrow().lower(call).get(0).asTensor();
    }

    /** Tells whether the version of ONNX's own operator set has a bearing on the operator. */
    public static boolean isStandard(String name) {
        return name.indexOf('.') < 0;
    }

    public static Set<String> names() {
        Set<String> names = Standard.TABLE.names();
        names.addAll(MachineLearning.TABLE.names());
        names.addAll(Microsoft.TABLE.names());
        return names;
    }
}
