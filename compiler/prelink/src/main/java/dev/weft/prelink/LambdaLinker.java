package dev.weft.prelink;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** Chooses the lambdas to link, and deals them out to shared classes by package and interface. */
final class LambdaLinker {
    /** HotSpot compiles no method of over 8,000 bytes. */
    private static final int MAX_DISPATCH_BYTES = 2000;

    private final Map<String, ClassNode> classes;

    /** Each lambda of these gets a class to itself, so that the JIT compiles and profiles it alone. */
    private final Set<String> hotPackages;

    LambdaLinker(Map<String, ClassNode> classes, Set<String> hotPackages) {
        this.classes = classes;
        this.hotPackages = hotPackages;
    }

    /** Returns the classes that it changed or made. */
    List<ClassNode> link() {
        List<ClassNode> changed = new ArrayList<>();
        Map<LambdaSite.Kind, List<LambdaSite>> byKind = new LinkedHashMap<>();
        for (ClassNode host : classes.values()) {
            List<LambdaSite> sites = sites(host);
            if (!sites.isEmpty()) {
                new PrivateTargets(classes, host).expose(sites);
                sites.forEach(site -> byKind.computeIfAbsent(site.kind(), kind -> new ArrayList<>())
                        .add(site));
                changed.add(host);
            }
        }
        int serial = 0;
        for (List<LambdaSite> sites : byKind.values()) {
            for (List<LambdaSite> share : split(sites)) {
                changed.add(new SharedLambdaClass(share, serial++).link());
            }
        }
        return changed;
    }

    private List<LambdaSite> sites(ClassNode host) {
        List<LambdaSite> sites = new ArrayList<>();
        for (MethodNode method : host.methods) {
            for (InvokeDynamicInsnNode call : Bytecode.dynamicCalls(method)) {
                if (LambdaSite.isLambda(call)) {
                    sites.add(new LambdaSite(host, method, call));
                }
            }
        }
        sites.removeIf(site -> runsInitialiser(site.kind().functionalInterface().getInternalName()));
        return sites;
    }

    /**
     * An interface with a default method is initialised before a class that implements it. If its initialiser evaluated
     * a lambda of the shared class, each would wait for the other, so the lambdas of such an interface stay.
     */
    private boolean runsInitialiser(String interfaceName) {
        ClassNode type = classes.get(interfaceName);
        if (type == null) {
            return false;
        }
        int notDefault = Opcodes.ACC_ABSTRACT | Opcodes.ACC_STATIC;
        boolean hasDefault = type.methods.stream().anyMatch(method -> (method.access & notDefault) == 0);
        boolean hasInitialiser = type.methods.stream().anyMatch(method -> method.name.equals("<clinit>"));
        return (hasDefault && hasInitialiser) || type.interfaces.stream().anyMatch(this::runsInitialiser);
    }

    private List<List<LambdaSite>> split(List<LambdaSite> sites) {
        List<List<LambdaSite>> shares = new ArrayList<>();
        int room = 0;
        for (LambdaSite site : sites) {
            int bytes = SharedLambdaClass.maxCaseBytes(site);
            if (bytes > room || hotPackages.contains(site.kind().packageName())) {
                shares.add(new ArrayList<>());
                room = MAX_DISPATCH_BYTES;
            }
            shares.get(shares.size() - 1).add(site);
            room -= bytes;
        }
        return shares;
    }
}
