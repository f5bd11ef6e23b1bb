package dev.weft.benchmarks;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.nio.charset.StandardCharsets;

/** A worker process. It is stopped between its turns, so that none of its threads can spin while another is timed. */
final class Contestant implements AutoCloseable {
    final String name;

    private final ProcessBuilder command;
    private final Process process;
    private final Writer requests;
    private final BufferedReader answers;

    Contestant(String name, ProcessBuilder command) throws IOException {
        this.name = name;
        this.command = command;
        this.process = command.redirectError(ProcessBuilder.Redirect.INHERIT).start();
        this.requests = process.outputWriter(StandardCharsets.UTF_8);
        this.answers = process.inputReader(StandardCharsets.UTF_8);
    }

    /** Starts another process of this contestant, without the settings that have it hoard memory for the sake of speed. */
    Contestant startAfresh() throws IOException {
        ProcessBuilder plain = new ProcessBuilder(command.command());
        plain.environment().putAll(command.environment());
        plain.environment().keySet().removeIf(variable -> variable.startsWith("MALLOC_"));
        return new Contestant(name, plain);
    }

    /** Waits until the process has started, and returns the version of what it runs. */
    String awaitVersion() throws IOException, InterruptedException {
        return awaitAnswer();
    }

    /** Makes a request of one line, such as those that {@link dev.weft.benchmarks.worker.BenchmarkWorker} lists. */
    String ask(String request) throws IOException, InterruptedException {
        if (!process.isAlive()) {
            throw ended();
        }
        signal("CONT");
        requests.write(request + "\n");
        requests.flush();
        return awaitAnswer();
    }

    @Override
    public void close() {
        process.destroyForcibly();
    }

    private String awaitAnswer() throws IOException, InterruptedException {
        String answer = answers.readLine();
        if (answer == null) {
            throw ended();
        }
        signal("STOP");
        return answer;
    }

    private IOException ended() throws InterruptedException {
        return new IOException("the process of " + name + " ended with status " + process.waitFor());
    }

    private void signal(String signal) throws IOException, InterruptedException {
        new ProcessBuilder("sh", "-c", "kill -" + signal + " " + process.pid())
                .start()
                .waitFor();
    }
}
