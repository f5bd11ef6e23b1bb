package dev.weft.blas;

import dev.weft.Device;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.backend.Memory;
import dev.weft.internal.concurrent.BoundedCache;
import dev.weft.internal.plan.Lowering;
import dev.weft.internal.run.Executable;
import dev.weft.internal.state.MirroredBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** One call of a routine: it collects and checks the operands, readies their copies, and runs the compiled form. */
final class RoutineCall {
    private static final int MAX_COMPILED_FORMS = 128;
    private static final BoundedCache<Form, Executable> COMPILED =
            new BoundedCache<>(MAX_COMPILED_FORMS, Executable::close);

    private record Form(Device device, BlasRoutine routine, List<OperandForm> operands) {
        Executable compile() {
            return new Executable(Lowering.ofTrusted(RoutineGraph.of(routine, operands)), device.backend());
        }
    }

    private record Operand(String name, SharedArray array, ArrayUse access) {
        boolean needsContents() {
            return access != ArrayUse.WRITE || !array.isWhole();
        }
    }

    private final Device device;
    private final boolean managed;
    private final BlasRoutine routine;
    private final DType dtype;
    private final List<OperandForm> forms = new ArrayList<>();
    private final List<Operand> arrays = new ArrayList<>();
    private final List<MirroredBuffer> storages = new ArrayList<>();
    private final Map<String, Long> dimensions = new HashMap<>();
    private final Map<String, NdArray> numbers = new HashMap<>();

    RoutineCall(Device device, boolean managed, BlasRoutine routine, DType dtype) {
        this.device = device;
        this.managed = managed;
        this.routine = routine;
        this.dtype = dtype;
        require(routine.accepts(dtype), () -> "not defined for " + dtype + ". Use f32 or f64");
    }

    DType dtype() {
        return dtype;
    }

    /** Adds x and perhaps y, which must have one shape. */
    RoutineCall vectors(List<SharedArray> vectors, List<ArrayUse> accesses) {
        SharedArray x = vectors.get(0);
        for (SharedArray other : vectors) {
            require(
                    other.dtype() == dtype
                            && other.layout().shape().equals(x.layout().shape()),
                    () -> "x and y must have one type and shape, not " + x + " and " + other);
        }
        List<StridedLayout> layouts =
                StridedLayout.coalesce(vectors.stream().map(SharedArray::layout).toList());
        List<String> axes = IntStream.range(0, layouts.get(0).rank())
                .mapToObj(axis -> "length" + axis)
                .toList();
        for (int i = 0; i < vectors.size(); i++) {
            add(new Operand(i == 0 ? "x" : "y", vectors.get(i), accesses.get(i)), layouts.get(i), axes);
        }
        return this;
    }

    RoutineCall matrix(String name, SharedArray matrix, List<String> axes, ArrayUse access) {
        require(
                matrix.dtype() == dtype && matrix.layout().rank() == 2,
                () -> name + " must be a matrix of " + dtype + ", not " + matrix);
        for (int axis = 0; axis < 2; axis++) {
            String length = axes.get(axis);
            Long known = dimensions.get(length);
            require(
                    known == null || known.equals(matrix.layout().shape().get(axis)),
                    () -> name + " is " + matrix + ", but must be " + axes + " with " + length + " = " + known
                            + ". Is a transpose flag wrong?");
        }
        return add(new Operand(name, matrix, access), matrix.layout(), axes);
    }

    RoutineCall scalar(String name, SharedArray scalar) {
        return oneElement(new Operand(name, scalar, ArrayUse.READ));
    }

    RoutineCall result(SharedArray result) {
        return oneElement(new Operand("the result", result, ArrayUse.WRITE));
    }

    RoutineCall number(double value) {
        return number(NdArray.scalar(dtype.realType(), value));
    }

    RoutineCall number(double real, double imaginary) {
        require(dtype.isComplex(), () -> "a complex factor needs a complex array, not one of " + dtype);
        Object parts =
                dtype == DType.C64 ? new float[] {(float) real, (float) imaginary} : new double[] {real, imaginary};
        return number(NdArray.of(dtype, parts));
    }

    RoutineCall number(NdArray value) {
        NdArray reals = value.dtype().isComplex() ? NdArray.of(value.dtype().realType(), value.data(), 2) : value;
        numbers.put(OperandForm.numberName(forms.size()), reals);
        forms.add(new OperandForm(OperandForm.Placement.NUMBER, value.dtype(), -1, List.of()));
        return this;
    }

    double runForNumber() {
        return number(0).run().values().iterator().next().getDouble(0);
    }

    Map<String, NdArray> run() {
        arrays.stream().filter(operand -> operand.access() != ArrayUse.READ).forEach(this::requireNoPartialOverlap);
        Memory memory = SharedArray.memoryOf(device);
        arrays.forEach(operand -> ready(operand, memory));
        Form form = new Form(device, routine, forms);
        Executable.Lease obtained = null;
        while (obtained == null) {
            // Another thread may evict the executable between finding and leasing it.
            obtained = COMPILED.get(form, Form::compile).tryLease();
        }
        try (Executable.Lease lease = obtained) {
            Object[] buffers = lease.executable().states().stream()
                    .map(state -> storages.get(((RoutineGraph.Storage) state).number())
                            .reserve(memory))
                    .toArray();
            Map<String, NdArray> results = lease.executable().runOn(buffers, numbers, dimensions);
            arrays.stream()
                    .filter(operand -> operand.access() != ArrayUse.READ)
                    .forEach(operand -> operand.array().storage().markWritten(memory));
            return results;
        }
    }

    private RoutineCall oneElement(Operand operand) {
        SharedArray array = operand.array();
        require(
                array.layout().count() == 1 && (array.dtype() == dtype || array.dtype() == dtype.realType()),
                () -> operand.name() + " must be one element of " + dtype + ", not " + array);
        return add(operand, StridedLayout.dense(array.layout().offset()), List.of());
    }

    private RoutineCall add(Operand operand, StridedLayout layout, List<String> axes) {
        SharedArray array = operand.array();
        if (!storages.contains(array.storage())) {
            storages.add(array.storage());
        }
        int storage = storages.indexOf(array.storage());
        int position = forms.size();
        dimensions.put(OperandForm.capacityName(storage), array.capacity());
        dimensions.put(OperandForm.offsetName(position), layout.offset());
        for (int axis = 0; axis < axes.size(); axis++) {
            long stride = layout.shape().get(axis) > 1 ? layout.strides().get(axis) : 0;
            dimensions.put(axes.get(axis), layout.shape().get(axis));
            dimensions.put(OperandForm.strideName(position, axis, false), Math.max(stride, 0));
            dimensions.put(OperandForm.strideName(position, axis, true), Math.max(-stride, 0));
        }
        OperandForm.Placement placement = array.isWhole()
                ? OperandForm.Placement.WHOLE
                : layout.isDense() ? OperandForm.Placement.DENSE : OperandForm.Placement.STRIDED;
        forms.add(new OperandForm(placement, array.dtype(), storage, axes));
        arrays.add(operand);
        return this;
    }

    private void requireNoPartialOverlap(Operand destination) {
        StridedLayout written = destination.array().layout();
        require(
                !written.overlapsItself(),
                () -> destination.name() + " is written, so no two of its elements may lie in one place");
        for (Operand other : arrays) {
            StridedLayout layout = other.array().layout();
            require(
                    other.array().storage() != destination.array().storage()
                            || written.isSameAs(layout)
                            || !written.overlaps(layout),
                    () -> destination.name() + " is written and partly overlaps " + other.name()
                            + ". They must be the same view or share no element");
        }
    }

    private void ready(Operand operand, Memory memory) {
        MirroredBuffer storage = operand.array().storage();
        if (!managed) {
            boolean missing = !storage.isAllocated(memory);
            require(
                    !missing && (!operand.needsContents() || storage.isCurrent(memory)),
                    () -> "the copy of " + operand.name() + " on " + device + " is " + (missing ? "missing" : "stale")
                            + ". Call transferTo on its array, or use the managed form");
        } else if (operand.needsContents()) {
            storage.fetch(memory);
        }
    }

    private void require(boolean condition, Supplier<String> complaint) {
        if (!condition) {
            throw new InvalidInputException(routine + ": " + complaint.get());
        }
    }
}
