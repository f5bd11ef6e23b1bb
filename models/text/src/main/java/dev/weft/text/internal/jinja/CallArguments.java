package dev.weft.text.internal.jinja;

import dev.weft.text.internal.jinja.TemplateValues.None;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The arguments of one call. It notes which have been read, so that an option is never ignored. */
final class CallArguments {
    private final List<Object> positional;
    private final Map<String, Object> named;
    private final Set<String> namesRead = new HashSet<>();
    private int positionsRead;

    CallArguments(List<Object> positional, Map<String, Object> named) {
        this.positional = positional;
        this.named = named;
    }

    /** Returns the argument at a position or of a name. */
    Object get(int position, String name, Object fallback) {
        if (position < positional.size()) {
            positionsRead = Math.max(positionsRead, position + 1);
            return positional.get(position);
        }
        namesRead.add(name);
        return named.getOrDefault(name, fallback);
    }

    Object optional(int position, String name) {
        return get(position, name, None.NONE);
    }

    Object required(int position, String name) {
        if (position >= positional.size() && !named.containsKey(name)) {
            throw new TemplateFault("a call lacks its argument '" + name + "'");
        }
        return optional(position, name);
    }

    boolean flag(int position, String name) {
        return TemplateValues.isTrue(optional(position, name));
    }

    boolean has(int position, String name) {
        return position < positional.size() || named.containsKey(name);
    }

    List<Object> positional() {
        positionsRead = positional.size();
        return positional;
    }

    Map<String, Object> named() {
        namesRead.addAll(named.keySet());
        return named;
    }

    /** Returns the arguments from a position on, to pass to another function. */
    CallArguments from(int position) {
        return new CallArguments(
                positional().subList(Math.min(position, positional.size()), positional.size()), named());
    }

    /** Returns the result of a call, unless that has left an argument unread. */
    <T> T finish(String function, T result) {
        for (String name : named.keySet()) {
            if (!namesRead.contains(name)) {
                throw TemplateFault.unsupported("the argument '" + name + "' of " + function);
            }
        }
        if (positionsRead < positional.size()) {
            throw TemplateFault.unsupported(function + " with " + positional.size() + " arguments");
        }
        return result;
    }
}
