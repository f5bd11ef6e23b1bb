package dev.weft.internal.origin;

/** One operation as its author knows it. The nodes that it is composed of have equal origins. */
public interface Origin {
    /** That of a node from a saved file, which keeps none. */
    Origin UNKNOWN = new Unknown();

    /** Returns its name, which is empty if unknown. */
    String operation();

    /** Returns words that follow a complaint, such as {@code in layer 'head' at Net.forward(Net.java:12)}, or none. */
    String place();

    /** Returns a complaint with the place after it. */
    default String locate(String complaint) {
        String place = place();
        return place.isEmpty() ? complaint : complaint + ", " + place;
    }

    /** Returns the origin of the nodes that pass a gradient back through this operation. */
    default Origin gradient() {
        return this == UNKNOWN ? this : new Gradient(this);
    }

    /** The class of {@link #UNKNOWN}. */
    final class Unknown implements Origin {
        private Unknown() {}

        @Override
        public String operation() {
            return "";
        }

        @Override
        public String place() {
            return "";
        }
    }

    /** The gradient of an operation, which is found where that operation is. */
    record Gradient(Origin forward) implements Origin {
        @Override
        public String operation() {
            return "the gradient of " + forward.operation();
        }

        @Override
        public String place() {
            return forward.place();
        }
    }
}
