package dev.weft.conformance.training;

import dev.weft.Device;

class CpuRecipeTest extends RecipeConformance {
    @Override
    protected Device device() {
        return Device.cpu();
    }
}
