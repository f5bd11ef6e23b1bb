package dev.weft.internal.schedule;

import dev.weft.internal.graph.Node;
import dev.weft.internal.kernel.Index;
import dev.weft.internal.kernel.Var;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One kernel's need for a node's element at some coordinates, and how that need is met. */
final class Access {
    /** Which part of its kernel the element is needed in. */
    enum Role {
        BODY,
        /** An operand of a contraction or attention, which is fetched anew for each block. */
        OPERAND,
        /** A contraction's right operand, which is fetched once if it is constant. */
        RIGHT_OPERAND,
        /** All of the node, stored, for work that is no loop over elements. */
        WHOLE
    }

    /**
     * Where an element is needed. Accesses of one node at one site are one access.
     *
     * @param guards the coordinates mean something only where each of these is zero or more
     */
    record Site(Group group, Role role, List<Index> coordinates, List<Index> guards) {
        Site at(List<Index> newCoordinates) {
            return new Site(group, role, newCoordinates, guards);
        }
    }

    final Node node;
    Site site;

    /** Whether the kernel comes by each element more than once, as through a broadcast. */
    boolean repeated;

    /** The accesses that the element is computed from, or null if it is loaded from memory. */
    @Nullable
    List<Access> operands;

    /** The equal access that stands in for this one. */
    @Nullable
    Access twin;

    /** For a gather, the variable that stands for the looked-up position until the kernel is assembled. */
    @Nullable
    Var lookup;

    Access(Node node, Site site, boolean repeated) {
        this.node = node;
        this.site = site;
        this.repeated = repeated;
    }

    boolean isWhole() {
        return site.role() == Role.WHOLE;
    }

    Group group() {
        return site.group();
    }

    /** Returns the element's number, in the order in which the node is stored. */
    Index position() {
        return group().order.position(node, site.coordinates());
    }

    /** Returns where the element is in its buffer. */
    Index address() {
        return group().order.address(node, site.coordinates());
    }
}
