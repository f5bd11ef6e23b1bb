package dev.weft.internal.io;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.graph.TensorType;
import dev.weft.internal.io.csv.ParsedTable;
import dev.weft.internal.io.csv.TableFormat;
import dev.weft.internal.io.csv.TableReader;
import dev.weft.internal.io.csv.TableWriter;
import dev.weft.internal.size.Size;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.LongStream;

/** Turns what a file holds into the type that a graph's input declares, as far as no value is harmed. */
public final class InputFiles {
    private InputFiles() {}

    /**
     * Reads one input from a file of any format. An archive must hold an array of that name, or only one array.
     *
     * @param notices takes a sentence for each thing that was converted or skipped
     */
    public static NdArray read(Path path, String name, TensorType type, TableFormat tables, Consumer<String> notices)
            throws IOException {
        ArrayFormat format = ArrayFormat.of(path);
        if (format.isTable()) {
            return ByteSource.read(path, source -> {
                ParsedTable table = TableReader.read(source, type.dtype(), tables);
                table.notices().forEach(notice -> notices.accept(path + ": " + notice));
                return shapeTable(table.values(), name, type);
            });
        }
        Map<String, NdArray> arrays = format.read(path);
        NdArray array = arrays.size() == 1 ? arrays.values().iterator().next() : arrays.get(name);
        if (array == null) {
            throw new InvalidInputException(path + ": holds no array named " + Text.quote(name) + ", only "
                    + arrays.keySet().stream().limit(20).map(Text::quote).toList());
        }
        return convert(name, array, type.dtype(), notices);
    }

    /**
     * Returns the array with the given element type. Floats round to the nearest; any other change of a value is
     * refused. Only NumPy's defaults, f64 and i64, cross between floats, integers and booleans: any other type was
     * chosen on purpose, so such a mismatch more likely means a wrong file.
     */
    public static NdArray convert(String name, NdArray array, DType target, Consumer<String> notices) {
        DType source = array.dtype();
        if (source == target) {
            return array;
        }
        String input = "input " + Text.quote(name);
        if (!isConvertible(source, target)) {
            throw new InvalidInputException(
                    input + " must be " + target + ", but the file holds " + source + ". Save it as " + target + ".");
        }
        NdArray result = HeapBudget.allocate(target, array.shape(), "converting " + input);
        NdArray from = parts(array);
        CheckedStore store = new CheckedStore(parts(result));
        boolean floats = from.dtype().isFloat();
        for (int i = 0; i < from.size(); i++) {
            if (!(floats
                    ? store.putRounded(i, from.getDouble(i))
                    : store.putExact(i, from.getLong(i), source.isUnsigned()))) {
                throw new InvalidInputException(input + " must be " + target + ", and the " + source + " value "
                        + TableWriter.format(from, i) + " at "
                        + Text.index(array, source.isComplex() ? i / 2 : i)
                        + " does not fit that type");
            }
        }
        notices.accept("converted " + input + " from " + source + " to " + target);
        return result;
    }

    private static boolean isConvertible(DType source, DType target) {
        if (source.isComplex() || target.isComplex()) {
            return source.isComplex() && target.isComplex();
        }
        return source == DType.F64
                || source == DType.I64
                || (source.isFloat() && target.isFloat())
                || (source.isInteger() && target.isInteger());
    }

    /** Views complex numbers as twice as many reals. */
    private static NdArray parts(NdArray array) {
        return array.dtype().isComplex() ? NdArray.of(array.dtype().realType(), array.data(), 2 * array.size()) : array;
    }

    /** Gives a table the input's rank: a vector is one row or one column, and above rank 2 each row is one item. */
    private static NdArray shapeTable(NdArray table, String name, TensorType type) {
        long rows = table.dim(0);
        long columns = table.dim(1);
        if (type.rank() == 2) {
            return table;
        }
        if (type.rank() == 0 && table.size() == 1) {
            return table.reshape();
        }
        if (type.rank() == 1 && (rows == 1 || columns == 1)) {
            return table.reshape(table.size());
        }
        if (type.rank() > 2) {
            List<Size> item = type.shape().subList(1, type.rank());
            if (item.stream().allMatch(Size::isConstant) && Size.product(item).is(columns)) {
                return table.reshape(
                        LongStream.concat(LongStream.of(rows), item.stream().mapToLong(Size::constant))
                                .toArray());
            }
        }
        String wayOut = type.rank() < 2 && columns == 2
                ? " If its commas are decimal commas, add --separator ';' or put the line sep=; first."
                : type.rank() > 2 ? " Give each item one row, or use .npy." : "";
        throw new InvalidInputException("a table of " + rows + " rows and " + columns + " columns does not fit input "
                + Text.quote(name) + ", which is " + type + "." + wayOut);
    }
}
