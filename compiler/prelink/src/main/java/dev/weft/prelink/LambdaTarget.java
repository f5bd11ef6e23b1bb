package dev.weft.prelink;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntConsumer;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;

/** The method or constructor that a lambda calls, seen as a static function: a receiver is its first parameter. */
record LambdaTarget(Handle handle) {
    List<Type> parameters() {
        List<Type> parameters = new ArrayList<>(List.of(Type.getArgumentTypes(handle.getDesc())));
        if (handle.getTag() != Opcodes.H_INVOKESTATIC && !isConstructor()) {
            parameters.add(0, owner());
        }
        return parameters;
    }

    Type result() {
        return isConstructor() ? owner() : Type.getReturnType(handle.getDesc());
    }

    String staticDescriptor() {
        return Type.getMethodDescriptor(result(), parameters().toArray(Type[]::new));
    }

    /** Writes a call, given a way to push the argument at each position. */
    void call(GeneratorAdapter code, IntConsumer pushArgument) {
        if (isConstructor()) {
            code.newInstance(owner());
            code.dup();
        }
        for (int i = 0; i < parameters().size(); i++) {
            pushArgument.accept(i);
        }
        int opcode = switch (handle.getTag()) {
            case Opcodes.H_INVOKESTATIC -> Opcodes.INVOKESTATIC;
            case Opcodes.H_INVOKEVIRTUAL -> Opcodes.INVOKEVIRTUAL;
            case Opcodes.H_INVOKEINTERFACE -> Opcodes.INVOKEINTERFACE;
            default -> Opcodes.INVOKESPECIAL;
        };
        code.visitMethodInsn(opcode, handle.getOwner(), handle.getName(), handle.getDesc(), handle.isInterface());
    }

    private boolean isConstructor() {
        return handle.getTag() == Opcodes.H_NEWINVOKESPECIAL;
    }

    private Type owner() {
        return Type.getObjectType(handle.getOwner());
    }
}
