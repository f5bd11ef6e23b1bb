package dev.weft.gpu;

import dev.weft.Device;
import dev.weft.conformance.training.RecipeConformance;
import org.junit.jupiter.api.Order;

@Sampled(0)
@Order(RealCompilersTest.AFTER)
class CudaRecipeTest extends RecipeConformance {
    @Override
    protected Device device() {
        return TestDevice.get();
    }
}
