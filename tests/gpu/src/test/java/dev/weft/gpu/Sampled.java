package dev.weft.gpu;

import dev.weft.conformance.Conformance;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.SplittableRandom;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.platform.commons.support.AnnotationSupport;

/** Unless the run is {@linkplain TestDevice#isFull() full}, only a seeded share of the class's tests runs. */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@ExtendWith(Sampled.Condition.class)
@interface Sampled {
    /** The share, from 0 to 1. Each case of a parameterized test counts as a test, and a factory as one. */
    double value();

    final class Condition implements ExecutionCondition {
        @Override
        public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
            boolean isCase =
                    context.getParent().flatMap(ExtensionContext::getTestMethod).isPresent();
            boolean isGroup = !isCase
                    && context.getTestMethod()
                            .map(method -> AnnotationSupport.isAnnotated(method, ParameterizedTest.class))
                            .orElse(true);
            double share =
                    context.getRequiredTestClass().getAnnotation(Sampled.class).value();
            long seed = 31 * Long.getLong(Conformance.SEED, 0)
                    + context.getUniqueId().hashCode();
            return TestDevice.isFull() || isGroup || new SplittableRandom(seed).nextDouble() < share
                    ? ConditionEvaluationResult.enabled(null)
                    : ConditionEvaluationResult.disabled("runs with -Dweft.gpu.full=true");
        }
    }
}
