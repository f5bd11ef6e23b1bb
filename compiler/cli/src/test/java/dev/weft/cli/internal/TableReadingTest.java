package dev.weft.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Tensor;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.shape.Dim;
import dev.weft.shape.Shape;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How {@code run --table} finds its rows and columns. In the cases, a slash ends a line. */
class TableReadingTest {
    @TempDir
    private static Path folder;

    /** y = size - count, for size f32[n, 1] and count i32[n]. */
    private static Path named;

    /** y = x0 + 10 x1 + 100 x2, for x f32[n, 3]. */
    private static Path matrix;

    @BeforeAll
    static void saveModels() throws IOException {
        Dim<?> rows = Dim.dynamic("n");
        named = Fixtures.save(folder.resolve("named.weft"), g -> {
            Tensor size = g.input("size__m_", DType.F32, Shape.of(rows, Dim.of(1)));
            g.output(
                    "y",
                    size.squeeze(1)
                            .sub(g.input("count", DType.I32, Shape.of(rows)).cast(DType.F32)));
        });
        matrix = Fixtures.save(
                folder.resolve("matrix.weft"),
                g -> g.output(
                        "y",
                        g.input("x", DType.F32, Shape.of(rows, Dim.of(3)))
                                .mul(g.constant(NdArray.of(new float[] {1, 10, 100}, 3)))
                                .sum(1)));
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '`', textBlock = """
            id,size (m),count/007,2.5,1/b,,2                        => id,y/007,1.5/b,nan
            COUNT,Id,Size (M)/1,a,2.5                               => Id,y/a,1.5
            Sales, all shops;;/;;/id;size (m);count/a;1.002,5;1/;;/ => id,y/a,1001.5
            sep=:/size (m):count/2.5:1                              => y/1.5
            \uFEFF"size (m)" , "count"//"2,5" , 1e0  /NA,0                 => y/1.5/nan
            ,size (m),count,/0,2.5,1,                               => ,y/0,1.5
            size (m),count/2.5,1,/3.5,1,                            => y/1.5/2.5
            y,size (m),count/7,2.5,1                                => input_y,y/7,1.5
            =note,size (m),count/=1+1,1,1/ @x,1,1/-5,1,1/"a,b",1,1  => '=note,y/'=1+1,0.0/' @x,0.0/-5,0.0/"a,b",0.0
            id,size (m),count                                       => id,y
            """)
    void readsColumnsByName(String table, String expected) throws IOException {
        assertThat(Outcome.ofSuccess("run", named, "--table", file(table)).out().lines())
                .containsExactly(expected.split("/"));
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '`', textBlock = """
            X_2,id,x_0,x_1/3,7,1,2          =>                 => id,y/7,321.0
            f3,f1,target,f2/3,1,0,2         =>                 => target,y/0,321.0
            Year,2024,/a,b,c/1,2,3          =>                 => y/321.0
            Al,1,2,/Bo,1,2,3                => --no-header     => column 1,y/Al,nan/Bo,321.0
            ID,a,b,c/7,1,2,3                =>                 => ID,y/7,321.0
            name,a,b,c,shop_id/Al,1,2,3,7   =>                 => name,shop_id,y/Al,7,321.0
            c,B,a,d/3,2,1,0                 => --columns=a,b,c => d,y/0,321.0
            serial,a,b,c/7,1,2,3            => --keep=serial   => serial,y/7,321.0
            1,2,3/,,/4,5,6                  =>                 => y/321.0/nan/654.0
            1,NA,/1,2,3                     =>                 => y/nan/321.0
            NA,NA,NA/1,2,3                  =>                 => y/nan/321.0
            Unnamed: 0.1,a,b,c/0,1,2,3      =>                 => Unnamed: 0.1,y/0,321.0
            id,a,b,c,d/7,1,2,3,u/8,1,2,3,x1 =>                 => id,d,y/7,u,321.0/8,x1,321.0
            0,1,2/1.0,2.0,3.0               =>                 => y/321.0
            ,0,1,2/0,1,2,3                  =>                 => ,y/0,321.0
            2021,2022,2023/1,2,3            => --header        => y/321.0
            2021,2022,2023/2000,2010,2020   =>                 => y/224541.0/224100.0
            0,1,2/1,2,3                     => --no-header     => y/210.0/321.0
            """)
    void fillsAMatrix(String table, String option, String expected) throws IOException {
        Object[] command = Stream.concat(Stream.of("run", matrix, "--table", file(table)), Stream.ofNullable(option))
                .toArray();
        assertThat(Outcome.ofSuccess(command).out().lines()).containsExactly(expected.split("/"));
    }

    @Test
    void anIdNeverStandsInForAMissingFeature() throws IOException {
        Outcome.of("run", matrix, "--table", file("customer_id,a,b/7,1,2")).assertRefused("the table has 2 for it");
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '`', textBlock = """
            named  => size (m),count/1,1/tall,1      => line 3, column 1 ('size (m)'): 'tall' is not a number
            named  => size (m),count/1,              => line 2, column 2 ('count'): the value is missing
            named  => size (m),count/1,1.5           => '1.5' does not fit i32
            named  => size (m),count/1e99,1          => '1e99' does not fit f32
            named  => size (m),count/1,1/1           => line 3 has 1 cell, and the header on line 1 has 2
            named  => size (m),count/1,1/1,5,1       => line 3 has 3 cells
            named  => size (m),count,n/1,1,a/1,5,1,  => line 3 has 4 cells
            named  => size (m),count/1,1/"1,1        => the row on line 3 is malformed
            named  => size (m);count/1.234;1         => line 2, column 1: '1.234' is ambiguous
            named  => size (m);count/1.5;1/1,5;1     => line 3, column 1: '1,5' has another decimal mark
            named  => size (m),amount/1,1            => no column is named after the input 'count'
            named  => size (m),Count,COUNT/1,1,1     => columns 2 and 3 both have the name 'count'
            named  => /                              => is empty
            matrix => a,b,c,d/1,2,3,4                => takes 3 columns, and the table has 4
            matrix => id,a,b/1,2,3                   => takes 3 columns, and the table has 2
            matrix => f3,f1,f2,/3,1,2,see/3,1,2,     => line 2 has 4 cells
            matrix => 0,1,2/3,4,5                    => may be a header or values
            matrix => 2021,2022,2023/1.5,2,3         => may be a header or values
            """)
    void namesTheLineAndTheCause(String model, String table, String cause) throws IOException {
        Outcome.of("run", model.equals("named") ? named : matrix, "--table", file(table))
                .assertRefused("rows.csv: ", cause);
    }

    @Test
    void aBadRowFarDownLeavesNoOutputAndHarmsNoFile(@TempDir Path results) throws IOException {
        String good = IntStream.range(0, 90_000)
                .mapToObj(i -> "r" + i + ";" + i + ";1")
                .collect(Collectors.joining("/"));
        Path table = file("id;size (m);count/" + good + "/last;2,5;1");
        Path output = results.resolve("scores.tsv");
        Outcome.ofSuccess("run", named, "--table", table, "--output", output);
        List<String> scores = Files.readAllLines(output);
        assertThat(scores).hasSize(90_002).endsWith("r89999\t89998.0", "last\t1.5");

        file("id;size (m);count/" + good + "/last;1.234;1");
        for (Path target : List.of(output, results.resolve("new.csv"))) {
            Outcome.of("run", named, "--table", table, "--output", target)
                    .assertRefused("weft: " + table + ": line 90002", "ambiguous");
        }
        Outcome.of("run", named, "--table", table, "--output", table).assertRefused("would replace");
        assertThat(results.toFile().list()).containsExactly("scores.tsv");
        assertThat(Files.readAllLines(output)).isEqualTo(scores);
    }

    @Test
    void aTableLargerThanTheHeapStreamsThrough() throws Exception {
        String note = "n".repeat(400);
        Path table = folder.resolve("large.csv");
        Files.write(table, List.of("note,size (m),count"));
        Files.write(table, Collections.nCopies(150_000, note + ",2.5,1"), StandardOpenOption.APPEND);
        Path output = folder.resolve("large-scores.csv");
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx32m",
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName()));
        command.addAll(List.of("run", named.toString(), "--table", table.toString(), "--output", output.toString()));
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        String printed = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(process.waitFor()).as(printed).isZero();
        assertThat(output).hasSize("note,y\n".length() + 150_000L * (note + ",1.5\n").length());
    }

    @Test
    void aBlankLineInOneColumnIsARowAndAFixedBatchIsFilledUp() throws IOException {
        Path model = Fixtures.save(
                folder.resolve("fixed.weft"),
                g -> g.output("y", g.input("x", DType.F32, 2).neg()));
        Outcome outcome = Outcome.ofSuccess("run", model, "--table", file("x/1//2/\"\"/3//"));
        assertThat(outcome.out().lines()).containsExactly("y", "-1.0", "nan", "-2.0", "nan", "-3.0");
        assertThat(outcome.err())
                .contains("skipped 1 empty row below the table", "2 rows gave nan, the first on line 3");
    }

    @Test
    void aSingleColumnMayHoldOtherSeparators() throws IOException {
        Path model = Fixtures.save(
                folder.resolve("single.weft"),
                g -> g.output("y", g.input("x", DType.F32, 2).neg()));
        Outcome.of("run", model, "--table", file("x/a;b/c;d")).assertRefused("'a;b' is not a number");
    }

    @Test
    void refusesAnOutputThatHasNoEntryForEachRow() throws IOException {
        Path model = Fixtures.save(
                folder.resolve("total.weft"),
                g -> g.output(
                        "y", g.input("x", DType.F32, Shape.of(Dim.dynamic("n"))).sum()));
        Outcome.of("run", model, "--table", file("x/1/2")).assertRefused("output 'y' is f32[] for 2 rows");
    }

    private static Path file(String table) throws IOException {
        return Files.writeString(folder.resolve("rows.csv"), table.replace("/", "\r\n"), StandardCharsets.UTF_8);
    }
}
