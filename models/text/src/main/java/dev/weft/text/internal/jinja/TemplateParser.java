package dev.weft.text.internal.jinja;

import dev.weft.text.internal.jinja.TemplateExpression.LiteralValue;
import dev.weft.text.internal.jinja.TemplateStatement.Assignment;
import dev.weft.text.internal.jinja.TemplateStatement.Branches;
import dev.weft.text.internal.jinja.TemplateStatement.ForLoop;
import dev.weft.text.internal.jinja.TemplateStatement.LoopFlow;
import dev.weft.text.internal.jinja.TemplateStatement.Macro;
import dev.weft.text.internal.jinja.TemplateStatement.Print;
import dev.weft.text.internal.jinja.TemplateStatement.StatementList;
import dev.weft.text.internal.jinja.TemplateValues.Undefined;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reads a template's text and statements. */
final class TemplateParser {
    private static final Set<String> OTHER_TAGS =
            Set.of("include", "import", "from", "extends", "block", "call", "with", "autoescape", "print");

    private final TemplateSource source;
    private final TemplateExpressionParser expressions;

    TemplateParser(TemplateSource source) {
        this.source = source;
        this.expressions = new TemplateExpressionParser(source);
    }

    /** Reads statements, and stops within the first tag that has one of these names. With none, it reads them all. */
    StatementList suite(String... ends) {
        source.enter();
        StatementList suite = emptyList();
        while (true) {
            String text = source.text();
            if (!text.isEmpty()) {
                add(suite, source.line(), verbatim(text));
            }
            String opening = source.openTag();
            if (opening.equals("{#")) {
                source.skipComment();
            } else if (opening.equals("{{")) {
                add(suite, source.line(), new Print(expressions.tuple()));
                source.closeTag("}}", false);
            } else if (opening.isEmpty() && ends.length > 0) {
                throw source.unexpected("'" + ends[0] + "'");
            } else if (opening.isEmpty() || List.of(ends).contains(source.peek())) {
                source.leave();
                return suite;
            } else {
                add(suite, source.line(), statement(source.name()));
                source.closeTag("%}", true);
            }
        }
    }

    private static StatementList emptyList() {
        return new StatementList(new ArrayList<>(), new ArrayList<>());
    }

    private static void add(StatementList suite, int line, TemplateStatement statement) {
        suite.statements().add(statement);
        suite.lines().add(line);
    }

    private static Print verbatim(String text) {
        return new Print(new LiteralValue(TracedText.trusted(text)));
    }

    /** Reads a statement up to the end of its last tag. */
    private TemplateStatement statement(String tag) {
        return switch (tag) {
            case "if" -> branches();
            case "for" -> loop();
            case "set" -> assignment();
            case "macro" -> macro();
            case "break" -> LoopFlow.BREAK;
            case "continue" -> LoopFlow.CONTINUE;
            // It marks the assistant's text for training.
            case "generation" -> new Print(closedBody("endgeneration"));
            case "filter" -> {
                StatementList body = emptyList();
                TemplateExpression filtered = expressions.filters(expressions.filter(body));
                add(body, source.line(), closedBody("endfilter"));
                yield new Print(filtered);
            }
            case "raw" -> {
                source.closeTag("%}", false);
                Print text = verbatim(source.rawText());
                source.openTag();
                source.expect("endraw");
                yield text;
            }
            default ->
                throw OTHER_TAGS.contains(tag)
                        ? TemplateFault.unsupported("the tag '" + tag + "'")
                        : new TemplateFault("the tag '" + tag + "' is unknown or out of place");
        };
    }

    /** Ends the present tag, and reads what follows it. */
    private StatementList body(String... ends) {
        source.take(":");
        source.closeTag("%}", true);
        return suite(ends);
    }

    private StatementList closedBody(String end) {
        StatementList body = body(end);
        source.expect(end);
        return body;
    }

    private Branches branches() {
        Branches branches = new Branches(new ArrayList<>(), new ArrayList<>());
        do {
            branches.conditions().add(expressions.tuple());
            branches.suites().add(body("endif", "elif", "else"));
        } while (source.take("elif"));
        if (source.take("else")) {
            branches.conditions().add(new LiteralValue(true));
            branches.suites().add(body("endif"));
        }
        source.expect("endif");
        return branches;
    }

    private ForLoop loop() {
        TemplateExpression target = expressions.target();
        source.expect("in");
        TemplateExpression items = expressions.unconditional();
        TemplateExpression condition = source.take("if") ? expressions.expression() : null;
        if (source.sees("recursive")) {
            throw TemplateFault.unsupported("a recursive loop");
        }
        StatementList body = body("endfor", "else");
        TemplateStatement ifEmpty = source.take("else") ? body("endfor") : LoopFlow.NEXT;
        source.expect("endfor");
        return new ForLoop(target, items, condition, body, ifEmpty);
    }

    private Assignment assignment() {
        TemplateExpression target = expressions.target();
        if (source.take("=")) {
            return new Assignment(target, expressions.tuple());
        }
        StatementList body = emptyList();
        TemplateExpression filtered = expressions.filters(body);
        add(body, source.line(), closedBody("endset"));
        return new Assignment(target, filtered);
    }

    private Macro macro() {
        String name = source.name();
        Map<String, TemplateExpression> parameters = new LinkedHashMap<>();
        source.expect("(");
        while (expressions.hasElement(")", parameters.isEmpty())) {
            String parameter = source.name();
            parameters.put(
                    parameter,
                    source.take("=") ? expressions.expression() : new LiteralValue(new Undefined(parameter)));
        }
        return new Macro(name, parameters, closedBody("endmacro"));
    }
}
