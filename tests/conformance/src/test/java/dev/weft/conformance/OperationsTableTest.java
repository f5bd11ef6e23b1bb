package dev.weft.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Tensor;
import dev.weft.array.DType;
import dev.weft.conformance.catalog.Catalog;
import dev.weft.conformance.catalog.Operation;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** Keeps the table of operations by types true, and the catalog behind it complete. */
class OperationsTableTest {
    /** Methods that compute nothing, or that are another spelling of a listed one. */
    private static final Set<String> UNLISTED = Set.of(
            "untyped",
            "withValue",
            "stopGradient",
            "watch",
            "zerosLike",
            "onesLike",
            "fullLike",
            "choose",
            "flatten",
            "transpose");

    private record Row(String family, Set<DType> types) {}

    @Test
    void theDocsHoldTheTable() throws IOException {
        Path root = Path.of(System.getProperty("weft.root"));
        String table = table();
        Path current = Files.createDirectories(root.resolve("tests/conformance/target"))
                .resolve("operations-table.md");
        Files.writeString(current, table);

        assertThat(Files.readString(root.resolve("docs/operations.md")))
                .withFailMessage("the table in docs/operations.md should be the one in %s", current)
                .contains("\n\n" + table + "\n");
    }

    @Test
    void theCatalogHasEveryMethodThatGivesATensor() {
        assertThat(Arrays.stream(Tensor.class.getMethods())
                        .filter(method -> method.getReturnType().isAssignableFrom(Tensor.class))
                        .map(Method::getName)
                        .filter(name -> !UNLISTED.contains(name)))
                .isSubsetOf(Catalog.all().stream().map(Operation::method).toList());
    }

    private static String table() {
        Map<String, Row> methods = new LinkedHashMap<>();
        for (Operation operation : Catalog.all()) {
            Row row = methods.computeIfAbsent(
                    operation.method(), method -> new Row(operation.family(), EnumSet.noneOf(DType.class)));
            Arrays.stream(DType.values()).filter(operation::supports).forEach(row.types()::add);
        }
        Map<Row, List<String>> rows = new LinkedHashMap<>();
        methods.forEach((method, row) ->
                rows.computeIfAbsent(row, key -> new ArrayList<>()).add("`" + method + "`"));

        StringBuilder text = new StringBuilder("| family | operations |");
        Arrays.stream(DType.values())
                .forEach(type -> text.append(' ').append(type).append(" |"));
        text.append("\n|---|---|").append(":-:|".repeat(DType.values().length)).append('\n');
        rows.forEach((row, names) -> text.append("| " + row.family() + " | " + String.join(" ", names) + " |")
                .append(Arrays.stream(DType.values())
                        .map(type -> row.types().contains(type) ? " x |" : " |")
                        .collect(Collectors.joining()))
                .append('\n'));
        return text.toString();
    }
}
