package dev.weft.text.internal.jinja;

import dev.weft.text.internal.jinja.TemplateValues.Closure;
import dev.weft.text.internal.jinja.TemplateValues.LoopPosition;
import dev.weft.text.internal.jinja.TracedText.TextBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A part of a template that writes text or sets variables. */
interface TemplateStatement {
    /** Runs this, and returns what the loop around it is to do. */
    LoopFlow run(TemplateScope scope, TextBuilder out);

    /** How a statement ends. The last two are statements themselves. */
    enum LoopFlow implements TemplateStatement {
        NEXT,
        CONTINUE,
        BREAK;

        @Override
        public LoopFlow run(TemplateScope scope, TextBuilder out) {
            return this;
        }
    }

    /** Statements in turn, each with its line. As an expression, it is the text that they write. */
    record StatementList(List<TemplateStatement> statements, List<Integer> lines)
            implements TemplateStatement, TemplateExpression {
        @Override
        public LoopFlow run(TemplateScope scope, TextBuilder out) {
            scope.allowance.enter();
            LoopFlow flow = LoopFlow.NEXT;
            for (int i = 0; i < statements.size() && flow == LoopFlow.NEXT; i++) {
                scope.allowance.spend(1);
                scope.rendering.line = lines.get(i);
                flow = statements.get(i).run(scope, out);
            }
            scope.allowance.leave();
            return flow;
        }

        @Override
        public TracedText evaluate(TemplateScope scope) {
            TextBuilder out = new TextBuilder(scope.allowance);
            run(scope.inner(), out);
            return out.build();
        }
    }

    record Print(TemplateExpression value) implements TemplateStatement {
        @Override
        public LoopFlow run(TemplateScope scope, TextBuilder out) {
            out.add(ValuePrinter.str(scope.evaluate(value), scope.allowance));
            return LoopFlow.NEXT;
        }
    }

    record Assignment(TemplateExpression target, TemplateExpression value) implements TemplateStatement {
        @Override
        public LoopFlow run(TemplateScope scope, TextBuilder out) {
            target.assign(scope.evaluate(value), scope);
            return LoopFlow.NEXT;
        }
    }

    /** Runs the suite of the first condition that holds. */
    record Branches(List<TemplateExpression> conditions, List<StatementList> suites) implements TemplateStatement {
        @Override
        public LoopFlow run(TemplateScope scope, TextBuilder out) {
            for (int i = 0; i < conditions.size(); i++) {
                if (scope.holds(conditions.get(i))) {
                    return suites.get(i).run(scope, out);
                }
            }
            return LoopFlow.NEXT;
        }
    }

    record ForLoop(
            TemplateExpression target,
            TemplateExpression source,
            @Nullable TemplateExpression condition,
            StatementList body,
            TemplateStatement ifEmpty)
            implements TemplateStatement {
        @Override
        public LoopFlow run(TemplateScope scope, TextBuilder out) {
            List<Object> items = new ArrayList<>();
            for (Object item : TemplateValues.items(scope.evaluate(source), scope.allowance)) {
                if (condition == null || turn(scope, item).holds(condition)) {
                    items.add(item);
                }
            }
            for (int index = 0; index < items.size(); index++) {
                TemplateScope turn = turn(scope, items.get(index));
                turn.set("loop", new LoopPosition(items, index));
                if (body.run(turn, out) == LoopFlow.BREAK) {
                    break;
                }
            }
            return items.isEmpty() ? ifEmpty.run(scope.inner(), out) : LoopFlow.NEXT;
        }

        private TemplateScope turn(TemplateScope scope, Object item) {
            TemplateScope turn = scope.inner();
            target.assign(item, turn);
            return turn;
        }
    }

    /** The definition of a macro, whose parameters map to their defaults. */
    record Macro(String name, Map<String, TemplateExpression> parameters, StatementList body)
            implements TemplateStatement {
        @Override
        public LoopFlow run(TemplateScope scope, TextBuilder out) {
            // A closure may keep its scope alive.
            scope.allowance.spend(4 * Allowance.OBJECT);
            scope.set(name, new Closure(this, scope));
            return LoopFlow.NEXT;
        }

        Object call(TemplateScope home, CallArguments arguments) {
            TemplateScope scope = home.inner();
            int position = 0;
            for (Map.Entry<String, TemplateExpression> parameter : parameters.entrySet()) {
                String key = parameter.getKey();
                scope.set(
                        key,
                        arguments.has(position, key)
                                ? arguments.required(position, key)
                                : scope.evaluate(parameter.getValue()));
                position++;
            }
            return scope.evaluate(arguments.finish(name, body));
        }
    }
}
