package dev.weft.typegen;

import com.palantir.javapoet.MethodSpec;
import com.palantir.javapoet.ParameterizedTypeName;
import com.palantir.javapoet.TypeName;
import com.palantir.javapoet.TypeVariableName;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import javax.lang.model.element.Modifier;

/** Collects the public methods of one class. Each is a signature over a single expression. */
final class Methods {
    private final AxisTypes classVariables;
    private final List<MethodSpec> declared = new ArrayList<>();

    Methods(AxisTypes classVariables) {
        this.classVariables = classVariables;
    }

    Signature declare(String name, String javadoc) {
        return new Signature(name, javadoc);
    }

    List<MethodSpec> toList() {
        return List.copyOf(declared);
    }

    /** A method under construction. A type variable that the class lacks becomes the method's own. */
    final class Signature {
        private final String name;
        private final MethodSpec.Builder method;
        private final Set<TypeVariableName> ownVariables = new LinkedHashSet<>();
        private final List<String> untypedArguments = new ArrayList<>();

        private Signature(String name, String javadoc) {
            this.name = name;
            this.method =
                    MethodSpec.methodBuilder(name).addJavadoc("$L\n", javadoc).addModifiers(Modifier.PUBLIC);
        }

        /** Declares a type variable that lies too deep within a parameter's type to be found. */
        Signature variable(TypeVariableName variable) {
            ownVariables.add(variable);
            return this;
        }

        Signature value(TypeName type, String parameter) {
            return add(type, parameter, parameter);
        }

        Signature axis(TypeName type, String parameter) {
            return add(type, parameter, parameter + ".index()");
        }

        Signature tensor(AxisTypes axes, String parameter) {
            return add(axes.type(), parameter, parameter + ".untyped()");
        }

        /** Adds one dimension for each axis, which the untyped method takes as one shape. */
        Signature dims(AxisTypes axes) {
            for (int axis = 0; axis < axes.rank(); axis++) {
                declareParameter(Names.dim(axes.get(axis)), axes.parameter(axis));
            }
            untypedArguments.add(axes.shapeOfParameters());
            return this;
        }

        /** Ends with a call of the untyped method of the same name. */
        void delegates(AxisTypes result) {
            delegatesTo(name, result);
        }

        void delegatesTo(String untypedName, AxisTypes result) {
            wraps(result, "untyped()." + untypedName + "(" + arguments() + ")");
        }

        /** Ends with a call of the method of the same name in {@code TypedOperations}. */
        void usesHelper(AxisTypes result) {
            wraps(result, "TypedOperations." + name + "(untyped(), " + arguments() + ")");
        }

        /** Ends by giving a type to an untyped expression. */
        void wraps(AxisTypes result, String expression) {
            returns(result.type(), result.creation() + "(" + expression + ")");
        }

        void returns(TypeName type, String expression) {
            declared.add(method.addTypeVariables(ownVariables)
                    .returns(type)
                    .addStatement("return $L", expression)
                    .build());
        }

        /** Returns the parameters so far, as the untyped API takes them. */
        String arguments() {
            return String.join(", ", untypedArguments);
        }

        private Signature add(TypeName type, String parameter, String untypedArgument) {
            declareParameter(type, parameter);
            untypedArguments.add(untypedArgument);
            return this;
        }

        private void declareParameter(TypeName type, String parameter) {
            method.addParameter(type, parameter);
            if (type instanceof ParameterizedTypeName generic) {
                for (TypeName argument : generic.typeArguments()) {
                    if (argument instanceof TypeVariableName variable
                            && !classVariables.names().contains(variable)) {
                        ownVariables.add(variable);
                    }
                }
            }
        }
    }
}
