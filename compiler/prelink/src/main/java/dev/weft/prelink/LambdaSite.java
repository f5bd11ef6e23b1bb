package dev.weft.prelink;

import java.util.List;
import java.util.stream.Stream;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.Method;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** A call of {@link java.lang.invoke.LambdaMetafactory#metafactory}, which evaluates a lambda or a method reference. */
record LambdaSite(ClassNode host, MethodNode method, InvokeDynamicInsnNode call) {
    /** What the sites that share a class have in common. */
    record Kind(String packageName, Type functionalInterface, Method method) {}

    static boolean isLambda(InvokeDynamicInsnNode call) {
        return call.bsm.getOwner().equals("java/lang/invoke/LambdaMetafactory")
                && call.bsm.getName().equals("metafactory");
    }

    Kind kind() {
        Method erased = new Method(call.name, ((Type) call.bsmArgs[0]).getDescriptor());
        return new Kind(Bytecode.packageName(host.name), Type.getReturnType(call.desc), erased);
    }

    /** Returns the types of the captured values, erased. */
    List<Type> captures() {
        return Stream.of(Type.getArgumentTypes(call.desc)).map(Bytecode::erase).toList();
    }

    LambdaTarget target() {
        return new LambdaTarget((Handle) call.bsmArgs[1]);
    }

    void retarget(Handle handle) {
        call.bsmArgs[1] = handle;
    }

    /** Returns the parameters of the interface's method, with this site's type arguments filled in. */
    List<Type> instantiatedParameters() {
        return List.of(((Type) call.bsmArgs[2]).getArgumentTypes());
    }
}
