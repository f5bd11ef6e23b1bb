package dev.weft.prelink;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * Lets a class's package call the private targets of its lambdas. No other target needs it: javac turns a reference to
 * a method of {@code super}, or to a protected one of another package, into a lambda with a private body.
 */
final class PrivateTargets {
    private final Map<String, ClassNode> classes;
    private final ClassNode host;

    PrivateTargets(Map<String, ClassNode> classes, ClassNode host) {
        this.classes = classes;
        this.host = host;
    }

    void expose(List<LambdaSite> sites) {
        List<InvokeDynamicInsnNode> linked =
                sites.stream().map(LambdaSite::call).toList();
        // javac may give two lambdas one body, and one of them may stay.
        List<Object> stillNamed = host.methods.stream()
                .flatMap(method -> Bytecode.dynamicCalls(method).stream())
                .filter(call -> !linked.contains(call))
                .flatMap(call -> Stream.of(call.bsmArgs))
                .toList();
        Map<LambdaTarget, Handle> exposed = new HashMap<>();
        for (LambdaSite site : sites) {
            site.retarget(exposed.computeIfAbsent(
                    site.target(),
                    target -> privateMethod(target.handle())
                            .map(method -> isLambdaBody(method) && !stillNamed.contains(target.handle())
                                    ? open(method, target)
                                    : bridge(target))
                            .orElse(target.handle())));
        }
    }

    private Optional<MethodNode> privateMethod(Handle handle) {
        return Stream.ofNullable(classes.get(handle.getOwner()))
                .flatMap(owner -> owner.methods.stream())
                .filter(method -> method.name.equals(handle.getName()) && method.desc.equals(handle.getDesc()))
                .filter(method -> (method.access & Opcodes.ACC_PRIVATE) != 0)
                .findFirst();
    }

    private static boolean isLambdaBody(MethodNode method) {
        return (method.access & Opcodes.ACC_SYNTHETIC) != 0 && method.name.startsWith("lambda$");
    }

    /**
     * The body becomes static, so that a subclass's cannot override it. It changes its name, because ArchUnit drops what
     * a method named as a lambda uses unless an {@code invokedynamic} leads to it.
     */
    private Handle open(MethodNode body, LambdaTarget target) {
        body.access = access();
        body.name = body.name.replaceFirst("lambda", "body");
        body.desc = target.staticDescriptor();
        return handle(body);
    }

    private Handle bridge(LambdaTarget target) {
        MethodNode bridge =
                new MethodNode(access(), "bridge$" + host.methods.size(), target.staticDescriptor(), null, null);
        GeneratorAdapter code = new GeneratorAdapter(bridge, bridge.access, bridge.name, bridge.desc);
        target.call(code, code::loadArg);
        code.returnValue();
        host.methods.add(bridge);
        return handle(bridge);
    }

    /** An interface's methods are private or public. */
    private int access() {
        return Opcodes.ACC_STATIC | Opcodes.ACC_SYNTHETIC | (isInterface() ? Opcodes.ACC_PUBLIC : 0);
    }

    private Handle handle(MethodNode method) {
        return new Handle(Opcodes.H_INVOKESTATIC, host.name, method.name, method.desc, isInterface());
    }

    private boolean isInterface() {
        return (host.access & Opcodes.ACC_INTERFACE) != 0;
    }
}
