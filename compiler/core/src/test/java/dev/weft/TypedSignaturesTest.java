package dev.weft;

import static dev.weft.array.DType.BOOL;
import static dev.weft.array.DType.F32;
import static dev.weft.array.DType.I32;
import static dev.weft.shape.Axis.AXIS_0;
import static dev.weft.shape.Axis.AXIS_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.array.DType;
import dev.weft.shape.Axis;
import dev.weft.shape.Dim;
import dev.weft.shape.Shape;
import dev.weft.shape.Unnamed;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Calls the generated methods with a different length for each axis name, and holds results to their signatures. */
class TypedSignaturesTest {
    private static final String NAMES = "XABCDEFYPQRSTU";

    /** These need lengths that agree with each other, which other tests give them. */
    private static final Set<String> CONSTRAINED =
            Set.of("as", "reshape", "squeeze", "splitLast", "mergeLast", "sliceUpdate");

    /** These change a length and keep its name. */
    private static final Set<String> RESIZING = Set.of("slice", "concat", "compress");

    private final Graph g = new Graph();

    @ParameterizedTest
    @ValueSource(
            classes = {
                Tensor0.class,
                Tensor1.class,
                Tensor2.class,
                Tensor3.class,
                Tensor4.class,
                Tensor5.class,
                Tensor6.class
            })
    void resultsHaveTheAxesThatTheirTypesName(Class<?> tensorClass) throws ReflectiveOperationException {
        List<Method> methods = Arrays.stream(tensorClass.getDeclaredMethods())
                .filter(method -> Modifier.isPublic(method.getModifiers()) && !method.isBridge())
                .filter(method -> AbstractTensor.class.isAssignableFrom(method.getReturnType()))
                .filter(method -> !CONSTRAINED.contains(method.getName()))
                .toList();
        assertThat(methods).isNotEmpty();
        for (Method method : methods) {
            DType dtype = switch (method.getName()) {
                case "mean", "median", "norm", "var", "std", "logsumexp", "attention", "groupedAttention", "avgPool" ->
                    F32;
                case "maskedFill", "maskedSelect", "compress" -> BOOL;
                default -> I32;
            };
            List<Object> arguments = new ArrayList<>();
            for (Type parameter : method.getGenericParameterTypes()) {
                arguments.add(argument(parameter, dtype, method));
            }
            Object receiver = tensor(tensorClass, tensorClass.getTypeParameters(), dtype);
            Shape shape = ((AbstractTensor<?>) method.invoke(receiver, arguments.toArray())).shape();
            Type[] axes = typeArguments(method.getGenericReturnType());
            assertThat(shape.rank()).as("%s", method).isEqualTo(axes.length);
            for (int axis = 0; axis < axes.length && !RESIZING.contains(method.getName()); axis++) {
                if (axes[axis] instanceof TypeVariable) {
                    assertThat(shape.dim(axis).length())
                            .as("%s", method)
                            .isEqualTo(dim(axes[axis]).length());
                }
            }
        }
    }

    @Test
    void regroupingKeepsTheGivenDimensions() {
        Dim<Unnamed> rows = Dim.dynamic("rows");
        Dim<Unnamed> heads = Dim.of("heads", 2);
        Dim<Unnamed> width = Dim.of("width", 3);
        Dim<Unnamed> model = Dim.of("model", 6);
        Tensor3<Unnamed, Unnamed, Unnamed> split = g.zeros(F32, rows, model).splitLast(heads, width);
        assertThat(split.shape()).isEqualTo(Shape.of(rows, heads, width));
        assertThat(split.mergeLast(model).unsqueeze(AXIS_1).squeeze(AXIS_1).shape())
                .isEqualTo(Shape.of(rows, model));
        assertThat(split.reshape(rows.times(heads), width).shape()).hasToString("[2*rows, width=3]");
    }

    @Test
    void anUpdateTakesItsStartAndStep() {
        Tensor1<Unnamed> updated = g.zeros(F32, Dim.<Unnamed>of(4)).sliceUpdate(AXIS_0, 1, 2, g.ones(F32, Dim.of(2)));
        assertThat(Evaluation.values(updated)).containsExactly(0, 1, 0, 1);
    }

    private Object argument(Type type, DType dtype, Method method) throws ReflectiveOperationException {
        Class<?> raw = (Class<?>) (type instanceof ParameterizedType generic ? generic.getRawType() : type);
        if (AbstractTensor.class.isAssignableFrom(raw)) {
            return tensor(raw, typeArguments(type), dtype);
        }
        if (Axis.class.isAssignableFrom(raw)) {
            return raw.isInterface() ? AXIS_0 : axisOf(raw);
        }
        return switch (raw.getSimpleName()) {
            case "Dim" -> typeArguments(type)[0] instanceof TypeVariable<?> name ? dim(name) : Dim.of(0);
            case "List" -> List.of(argument(typeArguments(type)[0], dtype, method));
            case "DType" -> dtype;
            case "Side" -> Side.LEFT;
            case "ConvOptions" -> ConvOptions.defaults();
            case "PoolOptions" -> PoolOptions.window(1);
            case "AttentionOptions" -> AttentionOptions.defaults();
            default -> method.getName().equals("slice") ? 1 : 0;
        };
    }

    private Object tensor(Class<?> tensorClass, Type[] axes, DType dtype) throws ReflectiveOperationException {
        Shape shape = Shape.of(Arrays.stream(axes).map(TypedSignaturesTest::dim).toList());
        return tensorClass.getDeclaredConstructor(Tensor.class).newInstance(g.zeros(dtype, shape));
    }

    private static Object axisOf(Class<?> type) throws ReflectiveOperationException {
        Field constant = Axis.class.getField(type.getSimpleName().replace("Axis", "AXIS_"));
        return constant.get(null);
    }

    /** A wildcard, which stands for a kernel's axis, gets length 1. */
    private static Dim<Unnamed> dim(Type name) {
        return Dim.of(NAMES.indexOf(name.getTypeName()) + 2);
    }

    private static Type[] typeArguments(Type type) {
        return type instanceof ParameterizedType generic ? generic.getActualTypeArguments() : new Type[0];
    }
}
