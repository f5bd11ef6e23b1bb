package dev.weft.benchmarks.work;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import dev.weft.Device;
import dev.weft.Program;
import dev.weft.array.NdArray;
import dev.weft.onnx.Onnx;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * A model that is called with several inputs in turn. Its outputs may change in size, so both sides allocate them.
 *
 * @param checked the f32 output that is compared
 */
record ChangingProblem(String name, List<Map<String, NdArray>> calls, String checked) implements FileProblem {
    @Override
    public Map<String, NdArray> arrays() {
        return calls.get(0);
    }

    @Override
    public ReadyWork onWeft(int threads) throws IOException {
        Program program =
                Onnx.load(file()).compile(Device.cpu().threads(threads).requireVectors());
        return new ReadyWork() {
            private int turn;

            @Override
            public NdArray check() {
                calls.forEach(program::run);
                if (program.statistics().compilations() != 1) {
                    throw new IllegalStateException(name + " was compiled more than once");
                }
                return Objects.requireNonNull(program.run(arrays()).get(checked));
            }

            @Override
            public void warmUp() {
                program.warmUp(arrays());
            }

            @Override
            public void run() {
                turn = (turn + 1) % calls.size();
                program.run(calls.get(turn));
            }

            @Override
            public void close() {
                program.close();
            }
        };
    }

    @Override
    public Optional<ReadyWork> onOnnxRuntime(int threads) throws IOException, OrtException {
        OrtSession session = OnnxRuntimeCall.session(Files.readAllBytes(file()), threads);
        List<Map<String, OnnxTensor>> inputs = new ArrayList<>();
        for (Map<String, NdArray> call : calls) {
            Map<String, OnnxTensor> tensors = new HashMap<>();
            for (Map.Entry<String, NdArray> array : call.entrySet()) {
                tensors.put(array.getKey(), OnnxRuntimeCall.tensor(array.getValue()));
            }
            inputs.add(tensors);
        }
        return Optional.of(new SessionCalls(session, inputs, checked));
    }

    private static final class SessionCalls implements ReadyWork {
        private final OrtSession session;
        private final List<Map<String, OnnxTensor>> inputs;
        private final String checked;
        private int turn;

        SessionCalls(OrtSession session, List<Map<String, OnnxTensor>> inputs, String checked) {
            this.session = session;
            this.inputs = inputs;
            this.checked = checked;
        }

        @Override
        public NdArray check() {
            try (OrtSession.Result result = call()) {
                OnnxTensor output = (OnnxTensor) result.get(checked).orElseThrow();
                return NdArray.of(
                        output.getFloatBuffer().array(), output.getInfo().getShape());
            }
        }

        @Override
        public void run() {
            turn = (turn + 1) % inputs.size();
            call().close();
        }

        @Override
        public void close() {
            inputs.forEach(tensors -> tensors.values().forEach(OnnxTensor::close));
            try {
                session.close();
            } catch (OrtException e) {
                throw new IllegalStateException(e);
            }
        }

        private OrtSession.Result call() {
            try {
                return session.run(inputs.get(turn));
            } catch (OrtException e) {
                throw new IllegalStateException(e);
            }
        }
    }
}
