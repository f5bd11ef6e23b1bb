package dev.weft.onnx.internal.read;

import dev.weft.array.DType;
import dev.weft.internal.graph.TensorType;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.model.ElementTypes;
import dev.weft.onnx.internal.model.ModelLimits;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Parses a {@code ValueInfoProto}: the name and type of an input or output. */
final class ValueInfoParser {
    /** What exporters write for an unknown size, which says nothing of its equality with others. */
    private static final Set<String> PLACEHOLDERS = Set.of("", "?", "*", "-1", "None");

    private final Wire wire;
    private final Set<String> unsupportedTypes;

    /** A tensor's declared type, of which either part may be missing. An unnamed dimension is empty. */
    private record Declared(Optional<DType> dtype, Optional<List<Optional<Size>>> shape, long code) {
        static final Declared NOTHING = new Declared(Optional.empty(), Optional.empty(), 0);
    }

    static final class ValueInfo {
        private final String name;
        private final Declared declared;

        private ValueInfo(String name, Declared declared) {
            this.name = name;
            this.declared = declared;
        }

        String name() {
            return name;
        }

        boolean hasType() {
            return declared.dtype().isPresent() && declared.shape().isPresent();
        }

        boolean isText() {
            return declared.code() == ElementTypes.STRING;
        }

        /** Returns ONNX's number for the element type. */
        long code() {
            return declared.code();
        }

        List<String> dimensionNames() {
            return declared.shape().orElse(List.of()).stream()
                    .flatMap(dimension -> dimension.flatMap(Size::asSymbol).stream())
                    .toList();
        }

        /** Returns the type, giving each unnamed dimension a name that is not yet taken. */
        TensorType type(Set<String> takenNames) {
            List<Size> shape = new ArrayList<>();
            for (Optional<Size> dimension : declared.shape().orElseThrow()) {
                shape.add(dimension.orElseGet(() -> freshDimension(name + "_dim" + shape.size(), takenNames)));
            }
            return new TensorType(declared.dtype().orElseThrow(), shape);
        }

        private static Size freshDimension(String wanted, Set<String> takenNames) {
            String fresh = wanted;
            while (!takenNames.add(fresh)) {
                fresh += "_";
            }
            return Size.symbol(fresh);
        }
    }

    ValueInfoParser(Wire wire, Set<String> unsupportedTypes) {
        this.wire = wire;
        this.unsupportedTypes = unsupportedTypes;
    }

    ValueInfo valueInfo() throws IOException {
        String name = "";
        Declared type = Declared.NOTHING;
        while (wire.next()) {
            switch (wire.field()) {
                case 1 -> name = wire.text();
                case 2 -> type = wire.message(this::type);
                default -> wire.skip();
            }
        }
        return new ValueInfo(name, type);
    }

    private Declared type() throws IOException {
        Declared type = Declared.NOTHING;
        while (wire.next()) {
            switch (wire.field()) {
                case 1 -> type = wire.message(this::tensorType);
                case 4 -> {
                    if (!wire.message(this::isSequenceOfMaps)) {
                        unsupportedTypes.add("a sequence as an input or output");
                    }
                }
                case 5 -> skipUnsupported("maps");
                case 8 -> skipUnsupported("sparse tensors");
                case 9 -> skipUnsupported("optional values");
                default -> wire.skip();
            }
        }
        return type;
    }

    /** Only ZipMap gives such a sequence, and Weft gives its matrix instead. */
    private boolean isSequenceOfMaps() throws IOException {
        boolean ofMaps = false;
        while (wire.next()) {
            if (wire.field() == 1) {
                ofMaps = wire.message(this::isMap);
            } else {
                wire.skip();
            }
        }
        return ofMaps;
    }

    private boolean isMap() throws IOException {
        boolean map = false;
        while (wire.next()) {
            map |= wire.field() == 5;
            wire.skip();
        }
        return map;
    }

    private void skipUnsupported(String what) throws IOException {
        unsupportedTypes.add(what);
        wire.skip();
    }

    private Declared tensorType() throws IOException {
        long code = 0;
        Optional<List<Optional<Size>>> shape = Optional.empty();
        while (wire.next()) {
            switch (wire.field()) {
                case 1 -> code = wire.integer();
                case 2 -> shape = Optional.of(wire.message(this::shape));
                default -> wire.skip();
            }
        }
        if (code == ElementTypes.STRING) {
            return new Declared(Optional.of(DType.I64), shape, code);
        }
        if (ElementTypes.isSupported(code)) {
            return new Declared(Optional.of(ElementTypes.of(code)), shape, code);
        }
        if (code != 0) {
            unsupportedTypes.add(ElementTypes.describeUnsupported(code));
        }
        return Declared.NOTHING;
    }

    private List<Optional<Size>> shape() throws IOException {
        List<Optional<Size>> shape = new ArrayList<>();
        while (wire.next()) {
            if (wire.field() == 1) {
                shape.add(wire.message(this::dimension));
                ModelLimits.require(shape.size(), ModelLimits.RANK, "axes");
            } else {
                wire.skip();
            }
        }
        return shape;
    }

    private Optional<Size> dimension() throws IOException {
        Optional<Size> size = Optional.empty();
        while (wire.next()) {
            switch (wire.field()) {
                case 1 ->
                    size = Optional.of(wire.integer())
                            .filter(value -> value >= 0)
                            .map(Size::of);
                case 2 ->
                    size = Optional.of(wire.text())
                            .filter(name -> !PLACEHOLDERS.contains(name.strip()))
                            .map(Size::symbol);
                default -> wire.skip();
            }
        }
        return size;
    }
}
