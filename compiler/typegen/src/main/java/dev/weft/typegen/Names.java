package dev.weft.typegen;

import com.palantir.javapoet.ClassName;
import com.palantir.javapoet.ParameterizedTypeName;
import com.palantir.javapoet.TypeName;
import com.palantir.javapoet.TypeVariableName;
import com.palantir.javapoet.WildcardTypeName;
import java.util.List;

/** The classes of weft-core that generated code names. They cannot be imported, since core is built afterwards. */
final class Names {
    static final String PACKAGE = "dev.weft";
    private static final String SHAPE_PACKAGE = PACKAGE + ".shape";

    static final ClassName TENSOR = core("Tensor");
    static final ClassName ABSTRACT_TENSOR = core("AbstractTensor");
    static final ClassName NODE = ClassName.get(PACKAGE + ".internal.graph", "Node");
    static final ClassName DTYPE = ClassName.get(PACKAGE + ".array", "DType");
    static final ClassName ND_ARRAY = ClassName.get(PACKAGE + ".array", "NdArray");
    static final ClassName SHAPE = ClassName.get(SHAPE_PACKAGE, "Shape");
    static final ClassName UNNAMED = ClassName.get(SHAPE_PACKAGE, "Unnamed");
    static final TypeName ANY = WildcardTypeName.subtypeOf(Object.class);

    /** Names for axes that a method brings in. */
    static final TypeVariableName X = TypeVariableName.get("X");

    static final TypeVariableName Y = TypeVariableName.get("Y");
    static final TypeVariableName Z = TypeVariableName.get("Z");

    private Names() {}

    static ClassName core(String name) {
        return ClassName.get(PACKAGE, name);
    }

    static TypeName dim(TypeName name) {
        return ParameterizedTypeName.get(ClassName.get(SHAPE_PACKAGE, "Dim"), name);
    }

    /** Returns the type of one axis constant. */
    static ClassName axis(int index) {
        return ClassName.get(SHAPE_PACKAGE, "Axis", "Axis" + index);
    }

    /** Returns the type of all the axes that a tensor of the rank has. */
    static ClassName axisBelow(int rank) {
        return ClassName.get(SHAPE_PACKAGE, "Axis", "BelowRank" + rank);
    }

    static TypeName listOf(TypeName element) {
        return ParameterizedTypeName.get(ClassName.get(List.class), element);
    }
}
