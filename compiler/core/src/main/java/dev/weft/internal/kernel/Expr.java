package dev.weft.internal.kernel;

import dev.weft.array.DType;
import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.Fn;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** One scalar value in a kernel. {@link Exprs} makes each distinct one once, so identity is equality. */
public final class Expr {
    private final int id;
    private final DType dtype;
    private final Form form;
    private final List<Expr> operands;
    private final List<Expr> dependencies;

    Expr(int id, DType dtype, Form form, List<Expr> operands) {
        this.id = id;
        this.dtype = dtype;
        this.form = form;
        this.operands = operands;
        List<Expr> needed = new ArrayList<>(operands);
        indices().forEach(index -> needed.addAll(index.lookups()));
        this.dependencies = List.copyOf(needed);
    }

    /** Returns the roots and all that they need, each after its dependencies, depth first. */
    public static List<Expr> postOrder(Collection<Expr> roots) {
        return postOrder(roots, expr -> true);
    }

    /** As {@link #postOrder(Collection)}, but does not look beneath expressions that fail the test. */
    public static List<Expr> postOrder(Collection<Expr> roots, Predicate<Expr> descend) {
        List<Expr> order = new ArrayList<>();
        Set<Expr> entered = new HashSet<>();
        Set<Expr> finished = new HashSet<>();
        Deque<Expr> stack = new ArrayDeque<>(roots);
        while (!stack.isEmpty()) {
            Expr top = stack.peek();
            if (entered.add(top) && descend.test(top)) {
                for (int i = top.dependencies.size() - 1; i >= 0; i--) {
                    stack.push(top.dependencies.get(i));
                }
            } else if (finished.add(stack.pop())) {
                order.add(top);
            }
        }
        return order;
    }

    /** Returns a number that is unique among the expressions of one {@link Exprs}. */
    public int id() {
        return id;
    }

    public DType dtype() {
        return dtype;
    }

    public Form form() {
        return form;
    }

    /** Returns the form as the record type that its {@link #tag()} implies. */
    public <T extends Form> T form(Class<T> recordType) {
        return recordType.cast(form);
    }

    public Form.Tag tag() {
        return form.tag();
    }

    public boolean is(Fn fn) {
        return form instanceof Form.Apply apply && apply.fn() == fn;
    }

    public List<Expr> operands() {
        return operands;
    }

    public Expr operand(int position) {
        return operands.get(position);
    }

    /** Returns the operands and the positions that this expression's indices look up. */
    public List<Expr> dependencies() {
        return dependencies;
    }

    /** Returns the indices that this expression itself evaluates; a load's own comes before its guards. */
    public List<Index> indices() {
        if (form instanceof Form.Load load) {
            List<Index> all = new ArrayList<>(load.guards());
            all.add(0, load.index());
            return all;
        }
        if (form instanceof Form.Position position) {
            return List.of(position.index());
        }
        return form instanceof Form.Holds holds ? List.of(holds.index()) : List.of();
    }

    /** Returns the combiner of a reduction or scan. */
    public Combiner combiner() {
        return form instanceof Form.Scan scan
                ? scan.combiner()
                : form(Form.Reduce.class).combiner();
    }

    /** Returns the value of an integer or boolean constant. */
    public long longValue() {
        return form(Form.Constant.class).bits();
    }

    /** Returns the value of a float constant. */
    public double doubleValue() {
        return Double.longBitsToDouble(longValue());
    }

    @Override
    public String toString() {
        return "v" + id;
    }
}
