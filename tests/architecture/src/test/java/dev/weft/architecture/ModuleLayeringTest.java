package dev.weft.architecture;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.library.dependencies.SliceAssignment;
import com.tngtech.archunit.library.dependencies.SliceIdentifier;
import com.tngtech.archunit.library.dependencies.SlicesRuleDefinition;
import dev.weft.internal.Internal;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The walls between modules. Core's own layers have their test in core. */
class ModuleLayeringTest {
    private static final JavaClasses WEFT = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages("dev.weft");

    /** A module, known by its package, and the others that it may use. */
    private enum Part {
        CORE("dev.weft"),
        ONNX("dev.weft.onnx", CORE),
        CPU("dev.weft.cpu", CORE),
        CUDA("dev.weft.cuda", CORE),
        SPARK("dev.weft.spark", CORE),
        TEXT("dev.weft.text", CORE, ONNX),
        LANGCHAIN4J("dev.weft.langchain4j", CORE, TEXT),
        SPRING_AI("dev.weft.springai", CORE, TEXT),
        SAMPLES("dev.weft.samples", CORE, ONNX, TEXT),
        CLI("dev.weft.cli", CORE, ONNX, TEXT, SAMPLES);

        private final String root;
        private final List<Part> below;

        Part(String root, Part... below) {
            this.root = root;
            this.below = List.of(below);
        }

        static Part of(JavaClass type) {
            return Arrays.stream(values())
                    .filter(part -> type.getName().startsWith(part.root + "."))
                    .reduce((general, particular) -> particular)
                    .orElseThrow();
        }
    }

    @Test
    void everyModuleIsSeen() {
        assertThat(WEFT.stream().map(Part::of).distinct()).containsExactlyInAnyOrder(Part.values());
    }

    /** So the runtimes know neither one another nor ONNX, and everything finds them as services. */
    @Test
    void aModuleUsesOnlyThoseBelowIt() {
        assertThat(crossings()
                        .filter(use -> !Part.of(use.getOriginClass()).below.contains(Part.of(target(use))))
                        .map(Dependency::getDescription))
                .isEmpty();
    }

    /** A public class may have methods that are internal, so this looks at each call too. */
    @Test
    void sparkTheModelsAndTheSamplesAreWrittenOnThePublicApi() {
        Set<Part> clients = Set.of(Part.SPARK, Part.TEXT, Part.LANGCHAIN4J, Part.SPRING_AI, Part.SAMPLES);
        assertThat(crossings()
                        .filter(use -> clients.contains(Part.of(use.getOriginClass())) && isInternal(target(use)))
                        .map(Dependency::getDescription))
                .isEmpty();
        assertThat(WEFT.stream()
                        .filter(type -> clients.contains(Part.of(type)))
                        .flatMap(type -> type.getAccessesFromSelf().stream())
                        .filter(access -> access.getTarget().isAnnotatedWith(Internal.class))
                        .map(JavaAccess::getDescription))
                .isEmpty();
    }

    @Test
    void theCommandTakesNothingFromTheSamplesButTheServiceThatListsThem() {
        assertThat(crossings()
                        .map(ModuleLayeringTest::target)
                        .filter(type -> Part.of(type) == Part.SAMPLES)
                        .map(JavaClass::getSimpleName))
                .containsOnly("Sample");
    }

    @Test
    void packagesFormNoCycle() {
        SlicesRuleDefinition.slices()
                .assignedFrom(new ByPackage())
                .should()
                .beFreeOfCycles()
                .check(WEFT);
    }

    /** Returns each use of one module's class by another's. */
    private static Stream<Dependency> crossings() {
        return WEFT.stream()
                .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
                .filter(use -> target(use).getName().startsWith("dev.weft."))
                .filter(use -> Part.of(use.getOriginClass()) != Part.of(target(use)));
    }

    private static JavaClass target(Dependency use) {
        return use.getTargetClass().getBaseComponentType();
    }

    private static boolean isInternal(JavaClass type) {
        return type.getName().contains(".internal.");
    }

    /** Each package stands alone, but for two that are the private halves of others. */
    private static final class ByPackage implements SliceAssignment {
        private static final Map<String, String> PART_OF = Map.of(
                "dev.weft.internal.array", "dev.weft.array",
                "dev.weft.internal.io.csv", "dev.weft.internal.io");

        @Override
        public SliceIdentifier getIdentifierOf(JavaClass type) {
            return type.getName().startsWith("dev.weft.")
                    ? SliceIdentifier.of(PART_OF.getOrDefault(type.getPackageName(), type.getPackageName()))
                    : SliceIdentifier.ignore();
        }

        @Override
        public String getDescription() {
            return "Weft's packages";
        }
    }
}
