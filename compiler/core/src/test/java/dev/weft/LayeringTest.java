package dev.weft;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMember;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.library.dependencies.SlicesRuleDefinition;
import dev.weft.array.NdArray;
import dev.weft.internal.Internal;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Imports inside the core point one way, and its internals stay out of the public API. */
class LayeringTest {
    /** From the top down. A package may use its own layer and those below; it includes its sub-packages. */
    private static final List<List<String>> LAYERS = List.of(
            List.of("dev.weft.nn", "dev.weft.optim"),
            List.of("dev.weft.blas", "dev.weft.io"),
            List.of("dev.weft"),
            List.of("dev.weft.internal.host"),
            List.of("dev.weft.internal.run", "dev.weft.internal.io"),
            List.of("dev.weft.internal.plan"),
            List.of("dev.weft.internal.state"),
            List.of("dev.weft.internal.backend"),
            List.of("dev.weft.internal.schedule"),
            List.of("dev.weft.internal.kernel"),
            List.of("dev.weft.internal.pass", "dev.weft.internal.autodiff"),
            List.of("dev.weft.internal.ops", "dev.weft.internal.reference", "dev.weft.internal.io"),
            List.of("dev.weft.internal.graph"),
            List.of("dev.weft.array", "dev.weft.internal.array", "dev.weft.shape", "dev.weft.pattern"),
            List.of("dev.weft.internal.size", "dev.weft.internal.number", "dev.weft.internal.concurrent"),
            List.of("dev.weft.error", "dev.weft.internal", "dev.weft.internal.collect", "dev.weft.internal.origin"));

    private static final Set<JavaModifier> VISIBLE = Set.of(JavaModifier.PUBLIC, JavaModifier.PROTECTED);

    private static final JavaClasses CORE = new ClassFileImporter()
            .importUrl(NdArray.class.getProtectionDomain().getCodeSource().getLocation());

    @Test
    void everyPackageHasALayer() {
        assertThat(CORE.stream()
                        .filter(type -> layer(type) < 0)
                        .map(JavaClass::getPackageName)
                        .distinct())
                .isEmpty();
    }

    @Test
    void noLayerUsesOneAboveIt() {
        assertThat(dependencies()
                        .filter(use -> layer(use.getTargetClass()) < layer(use.getOriginClass()))
                        .map(Dependency::getDescription))
                .isEmpty();
    }

    @Test
    void layersAndOptimisersAreWrittenOnThePublicApi() {
        assertThat(dependencies()
                        .filter(use -> layer(use.getOriginClass()) == 0)
                        .filter(use -> isInternal(use.getTargetClass()))
                        .map(Dependency::getDescription))
                .isEmpty();
    }

    @Test
    void internalPackagesFormNoCycle() {
        SlicesRuleDefinition.slices()
                .matching("dev.weft.internal.(*)..")
                .should()
                .beFreeOfCycles()
                .check(CORE);
    }

    @Test
    void thePublicApiNamesInternalTypesOnlyWhereItSaysSo() {
        assertThat(CORE.stream()
                        .filter(type -> !isInternal(type) && type.getModifiers().contains(JavaModifier.PUBLIC))
                        .flatMap(type -> type.getMembers().stream())
                        .filter(member -> !Collections.disjoint(member.getModifiers(), VISIBLE))
                        .filter(member ->
                                member.getAllInvolvedRawTypes().stream().anyMatch(LayeringTest::isInternal))
                        .filter(member -> !member.isAnnotatedWith(Internal.class))
                        .map(JavaMember::getFullName))
                .isEmpty();
    }

    private static boolean isInternal(JavaClass type) {
        return type.getPackageName().startsWith("dev.weft.internal");
    }

    private static Stream<Dependency> dependencies() {
        return CORE.stream()
                .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
                .filter(use -> layer(use.getTargetClass()) >= 0);
    }

    private static int layer(JavaClass type) {
        // Keeps one name after "dev.weft" or "dev.weft.internal".
        String name = type.getPackageName().replaceFirst("^(dev\\.weft(?:\\.internal)?+\\.\\w+)\\..*", "$1");
        return IntStream.range(0, LAYERS.size())
                .filter(i -> LAYERS.get(i).contains(name))
                .findFirst()
                .orElse(-1);
    }
}
