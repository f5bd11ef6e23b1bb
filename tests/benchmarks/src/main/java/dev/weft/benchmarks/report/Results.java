package dev.weft.benchmarks.report;

import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import dev.weft.benchmarks.work.BenchmarkRow;
import dev.weft.benchmarks.work.Rows;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** All that was measured on one machine. A row is replaced whole, as only times from one run can be compared. */
public final class Results {
    /** Followed by the JDK's release number. */
    public static final String WEFT = "Weft, JDK ";

    public static final String ONNX_RUNTIME = "ONNX Runtime";
    public static final String EAGER = "PyTorch eager";
    public static final String COMPILED = "torch.compile";
    public static final String LIBRARY = "its own library";
    public static final String LLEAVES = "lleaves";
    public static final String LLAMA_CPP = "llama.cpp";

    /** Starts the name of Weft from another checkout. */
    public static final String BASELINE = "the baseline";

    /** In the description of a processor that has instructions for int8 products. */
    public static final String VNNI = "VNNI";

    private static final String MACHINE = "machine";
    private static final String VERSION = "version";

    private final Map<String, String> versions = new TreeMap<>();
    private final Map<String, Scores> rows = new TreeMap<>();
    private String machine;

    public Results(String machine) {
        this.machine = machine;
    }

    /** Returns the results in the file if they are this machine's, and otherwise none. */
    public static Results resume(Path file, String machine) throws IOException {
        Results earlier = Files.exists(file) ? read(file) : new Results(machine);
        earlier.rows
                .keySet()
                .retainAll(Rows.all().stream().map(BenchmarkRow::id).toList());
        return earlier.machine.equals(machine) ? earlier : new Results(machine);
    }

    public static Results read(Path file) throws IOException {
        Results results = new Results("");
        try (CsvReader<CsvRecord> lines = CsvReader.builder().ofCsvRecord(file)) {
            lines.stream().skip(1).forEach(line -> results.add(line.getFields()));
        }
        return results;
    }

    public void write(Path file) throws IOException {
        try (CsvWriter csv = CsvWriter.builder().lineDelimiter(LineDelimiter.LF).build(file)) {
            csv.writeRecord("row", "contestant", "metric", "values");
            csv.writeRecord("", "", MACHINE, machine);
            versions.forEach((contestant, version) -> csv.writeRecord("", contestant, VERSION, version));
            rows.forEach((row, scores) -> scores.contestants().forEach(contestant -> {
                for (Metric metric : Metric.values()) {
                    String values = scores.of(contestant, metric).stream()
                            .map(value -> String.format(Locale.ROOT, "%.6g", value))
                            .collect(Collectors.joining(" "));
                    if (!values.isEmpty()) {
                        csv.writeRecord(row, contestant, metric.name().toLowerCase(Locale.ROOT), values);
                    }
                }
            }));
        }
    }

    public void setVersion(String contestant, String version) {
        versions.put(contestant, version);
    }

    public void put(String row, Scores scores) {
        rows.put(row, scores);
    }

    public void remove(String row) {
        rows.remove(row);
    }

    /** Returns the name of ONNX Runtime in a cold process on the same JDK as this Weft. */
    public static String peerOf(String weft) {
        return ONNX_RUNTIME + ", JDK " + weft.substring(WEFT.length());
    }

    public static String baselineOf(String weft) {
        return BASELINE + ", JDK " + weft.substring(WEFT.length());
    }

    static boolean isWeft(String contestant) {
        return contestant.startsWith(WEFT);
    }

    String machine() {
        return machine;
    }

    Map<String, String> versions() {
        return versions;
    }

    /** Returns a row's scores, which are empty if it was not measured. */
    Scores of(String row) {
        return rows.getOrDefault(row, new Scores());
    }

    /** Returns the geometric mean of the rows' ratios, which is NaN unless all of them were measured. */
    double meanRatio(List<BenchmarkRow> among) {
        return Math.exp(among.stream()
                .mapToDouble(row -> Math.log(of(row.id()).ratio()))
                .average()
                .orElseThrow());
    }

    /** Returns everyone who took part in one of these rows: Weft's JDKs, then the peers. */
    List<String> contestants(List<BenchmarkRow> among) {
        List<String> all = among.stream()
                .map(row -> of(row.id()))
                .flatMap(scores -> scores.contestants().stream())
                .distinct()
                .sorted()
                .toList();
        return Stream.concat(all.stream().filter(Results::isWeft), all.stream().filter(name -> !isWeft(name)))
                .toList();
    }

    private void add(List<String> fields) {
        String contestant = fields.get(1);
        switch (fields.get(2)) {
            case MACHINE -> machine = fields.get(3);
            case VERSION -> setVersion(contestant, fields.get(3));
            default -> {
                Metric metric = Metric.valueOf(fields.get(2).toUpperCase(Locale.ROOT));
                Scores scores = rows.computeIfAbsent(fields.get(0), row -> new Scores());
                for (String value : fields.get(3).split(" ", -1)) {
                    scores.add(contestant, metric, Double.parseDouble(value));
                }
            }
        }
    }
}
