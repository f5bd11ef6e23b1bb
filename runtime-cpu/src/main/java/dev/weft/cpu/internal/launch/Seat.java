package dev.weft.cpu.internal.launch;

import dev.weft.array.DType;
import java.util.EnumMap;
import java.util.IdentityHashMap;
import java.util.Map;

/** What one thread works with while it takes part in a lane's launches. */
final class Seat {
    private final IdentityHashMap<WorkerFactory, Worker> workers = new IdentityHashMap<>();
    private final Map<DType, ProductScratch> productScratch = new EnumMap<>(DType.class);

    Worker worker(WorkerFactory factory) {
        return workers.computeIfAbsent(factory, WorkerFactory::create);
    }

    ProductScratch productScratch(DType type) {
        return productScratch.computeIfAbsent(type, ProductScratch::new);
    }
}
