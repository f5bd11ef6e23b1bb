package dev.weft.cli.internal;

import dev.weft.cli.internal.table.TableRequest;
import dev.weft.error.InvalidInputException;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that run a graph on each row of a table. */
final class ScoringOptions {
    @Option(
            names = "--table",
            paramLabel = "ROWS.csv",
            description = "Score each row. Columns go to inputs by name, and the others are carried through.")
    private @Nullable Path table;

    @Option(
            names = "--columns",
            paramLabel = "NAME",
            split = ",",
            description = "The columns of an input that is a matrix or has another name, in the model's order.")
    private List<String> columns = new ArrayList<>();

    @Option(
            names = "--keep",
            paramLabel = "NAME",
            split = ",",
            description = "Carry these columns through, and no others.")
    private @Nullable List<String> kept;

    @Option(names = "--encoding", paramLabel = "NAME", description = "The table's encoding. Default: UTF-8.")
    private @Nullable Charset encoding;

    Optional<TableRequest> request(InputOptions inputs) {
        if (table != null) {
            return Optional.of(new TableRequest(table, inputs.forTable(), encoding, columns, kept));
        }
        if (!columns.isEmpty() || kept != null || encoding != null) {
            throw new InvalidInputException("--columns, --keep and --encoding go with --table ROWS.csv");
        }
        return Optional.empty();
    }
}
