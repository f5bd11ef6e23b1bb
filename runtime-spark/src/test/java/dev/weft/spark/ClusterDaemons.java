package dev.weft.spark;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import org.apache.spark.SparkConf;
import org.apache.spark.deploy.master.Master;
import org.apache.spark.deploy.worker.Worker;
import scala.Option;

/**
 * A standalone master and a worker of two cores, in one JVM to save starting another. It prints the master's address
 * and lives until its standard input ends, which also happens when the tests' JVM is killed.
 */
final class ClusterDaemons {
    static final String LOOPBACK = "127.0.0.1";
    static final int CORES = 2;

    private static final int ANY_PORT = 0;
    private static final int MEMORY_MB = 4096;

    private ClusterDaemons() {}

    public static void main(String[] args) throws IOException {
        try {
            SparkConf conf = new SparkConf()
                    .set("spark.master.rest.enabled", "false")
                    .set("spark.network.timeout", "600s")
                    .set("spark.worker.timeout", "600");
            String master = Master.startRpcEnvAndEndpoint(LOOPBACK, ANY_PORT, ANY_PORT, conf)
                    ._1()
                    .address()
                    .toSparkURL();
            String work = Path.of(args[0], "work").toString();
            Worker.startRpcEnvAndEndpoint(
                    LOOPBACK,
                    ANY_PORT,
                    ANY_PORT,
                    CORES,
                    MEMORY_MB,
                    new String[] {master},
                    work,
                    Option.empty(),
                    conf,
                    Option.empty());
            System.out.println(master);
            System.in.transferTo(OutputStream.nullOutputStream());
        } catch (RuntimeException e) {
            e.printStackTrace();
        } finally {
            ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
            System.exit(0);
        }
    }
}
