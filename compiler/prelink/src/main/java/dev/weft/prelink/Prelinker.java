package dev.weft.prelink;

import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.objectweb.asm.tree.ClassNode;

/** Rewrites a folder of classes so that their lambdas and records run with no bootstrap method. */
public final class Prelinker {
    private Prelinker() {}

    /** Takes the folder, then the packages whose lambdas each get a class of their own. */
    public static void main(String[] args) throws IOException {
        if (args.length == 0) {
            throw new IllegalArgumentException("usage: Prelinker CLASSES [PACKAGE_OF_HOT_LAMBDAS]...");
        }
        link(Path.of(args[0]), Set.copyOf(List.of(args).subList(1, args.length)));
    }

    static void link(Path classes, Set<String> hotPackages) throws IOException {
        ClassFolder folder = new ClassFolder(classes);
        Map<String, ClassNode> compiled = folder.restore();
        Set<ClassNode> changed = new LinkedHashSet<>(new LambdaLinker(compiled, hotPackages).link());
        for (ClassNode type : compiled.values()) {
            if (RecordMethods.link(type)) {
                changed.add(type);
            }
        }
        folder.save(changed);
    }
}
