package dev.weft.internal.schedule;

import dev.weft.internal.graph.Node;
import dev.weft.internal.kernel.Index;
import dev.weft.internal.kernel.Kernel;
import dev.weft.internal.kernel.Layouts;
import dev.weft.internal.kernel.LoopSimplifier;
import dev.weft.internal.kernel.Var;
import dev.weft.internal.schedule.Access.Role;
import dev.weft.internal.schedule.Access.Site;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A kernel in the making. It starts as loops over one stored node and grows towards that node's operands; it is
 * pointwise until a reduction, scan or contraction joins it.
 */
final class Group {
    /** A store of an accessed element into a node's value. */
    record Output(Node target, Index position, Access source, boolean oncePerRow) {}

    /** Groups are made from the graph's outputs backwards, so a higher number runs earlier. */
    final int number;

    final Node root;
    final StorageOrder order;

    /** The loops whose iterations the stored elements belong to. A row kernel's include its columns. */
    final List<Var> loops = new ArrayList<>();

    final List<Output> outputs = new ArrayList<>();

    /** The distinct accesses, users before their operands. */
    final List<Access> accesses = new ArrayList<>();

    /** The nodes that the kernel would read from memory if it grew no further. */
    final Set<Node> frontier = new HashSet<>();

    /** What becomes of variables that are not loops of the finished kernel. */
    final Map<Var, Index> replacements = new HashMap<>();

    /** The sizes behind dimensions that the group made up to keep its kernel independent of their values. */
    final Map<String, Size> arguments = new HashMap<>();

    Kernel.Shape shape = Kernel.Shape.POINTWISE;

    /** The loops of the finished kernel, once the shape is other than pointwise. */
    List<List<Var>> nests = List.of();

    List<Var> columns = List.of();

    /** The access of a contraction or attention, or of the indices of a scatter. */
    @Nullable
    Access anchor;

    /** For a chain, the accesses of the contractions within its left operand. */
    final List<Access> links = new ArrayList<>();

    /** For a scatter, the variable that stands for the looked-up position. */
    @Nullable
    Var scatterPosition;

    int cost;
    int reductions;

    private final Map<Var, Index> splits = new HashMap<>();
    private int variables;

    Group(int number, Node root, List<Size> extents, StorageOrder order) {
        this.order = order;
        this.number = number;
        this.root = root;
        loops.addAll(newVariables(extents));
    }

    Var newVariable(Size extent) {
        return new Var(variables++, extent);
    }

    List<Var> newVariables(List<Size> extents) {
        return extents.stream().map(this::newVariable).toList();
    }

    /** Returns a size that reaches the kernel as an argument even if it is constant. */
    Size argument(Size value) {
        String name = "\0" + arguments.size();
        arguments.put(name, value);
        return Size.symbol(name);
    }

    /** Returns the site of one element per iteration, before any loop has been split. */
    Site ownSite() {
        return new Site(this, Role.BODY, Index.listOf(loops), List.of());
    }

    List<Var> rows() {
        return loops.stream().filter(loop -> !columns.contains(loop)).toList();
    }

    /** Returns the site in terms of today's loops. */
    Site current(Site site) {
        return splits.isEmpty()
                ? site
                : new Site(this, site.role(), current(site.coordinates()), current(site.guards()));
    }

    /** Splits the loops that the access divides, so that a reshape does not hide that loops line up. */
    void splitLoopsFor(Access access) {
        int position = 0;
        while (shape == Kernel.Shape.POINTWISE && position < loops.size()) {
            Var loop = loops.get(position);
            Optional<Size> divisor = LoopSimplifier.findDivisor(access.site.coordinates(), loop);
            if (divisor.isEmpty()) {
                position++;
                continue;
            }
            List<Var> halves = newVariables(List.of(loop.extent().floorDiv(divisor.get()), divisor.get()));
            Map<Var, Index> split = Map.of(loop, Layouts.flatten(halves));
            loops.remove(position);
            loops.addAll(position, halves);
            splits.replaceAll((old, index) -> index.substitute(split));
            splits.putAll(split);
            replacements.putAll(split);
            access.site = current(access.site);
        }
    }

    private List<Index> current(List<Index> indices) {
        return indices.stream().map(index -> index.substitute(splits)).toList();
    }
}
