package dev.weft.onnx.internal.check;

/**
 * How one test case went.
 *
 * @param detail one line on what differed or what is unsupported; empty if the case passed
 */
public record CaseResult(Status status, String detail) {
    public enum Status {
        PASSED,
        FAILED,
        UNSUPPORTED
    }
}
