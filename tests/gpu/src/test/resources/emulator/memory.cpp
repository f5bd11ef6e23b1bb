// Device memory, and a check of each access that a kernel makes.
//
// Kernels are compiled with -fsanitize=thread but not linked with its runtime, so g++ calls the hooks at the end of
// this file before every load and store. They find accesses that are out of bounds or misaligned, reads of shared
// memory that nothing wrote, and races: two threads on one byte, one of them writing, with no barrier between.
#include "emulator.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <sys/mman.h>

namespace {

// Time is counted in epochs. A new one starts with each block and at each barrier.
struct Touch {
    uint64_t epoch : 48;
    uint64_t thread : 16;
};

constexpr unsigned SEVERAL_THREADS = 0xffff;
constexpr size_t PAGE = 4096;
constexpr size_t GUARD = 1 << 20;
constexpr size_t LARGEST_TRACKED = 16 << 20;
constexpr int POISON = 0xff;  // NaN in every float type.

struct Allocation {
    uintptr_t start;
    size_t bytes;
    Touch* writes;  // One per byte, or null for an allocation that is too large.
    uint64_t lastWriteEpoch;

    bool holds(uintptr_t address, size_t count) const {
        return address >= start && address - start <= bytes && count <= bytes - (address - start);
    }
};

std::map<uintptr_t, Allocation> allocations;
Allocation* recent[256];
size_t liveBytes;

uint64_t epoch = 1, blockEpoch, launchEpoch;
char* sharedStart;
size_t sharedBytes;
std::vector<Touch> sharedWrites, sharedReads;

void* reserve(size_t bytes) {
    void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return pages == MAP_FAILED ? nullptr : pages;
}

Allocation* findAllocation(uintptr_t address, size_t bytes) {
    Allocation*& cached = recent[(address / GUARD) % 256];
    if (cached == nullptr || !cached->holds(address, bytes)) {
        auto after = allocations.upper_bound(address);
        if (after == allocations.begin() || !std::prev(after)->second.holds(address, bytes)) {
            return nullptr;
        }
        cached = &std::prev(after)->second;
    }
    return cached;
}

bool isUnordered(Touch earlier, unsigned thread) {
    return earlier.epoch == epoch && earlier.thread != thread;
}

void checkShared(size_t offset, size_t bytes, bool write) {
    const unsigned thread = currentThread();
    for (size_t i = offset; i < offset + bytes; i++) {
        Touch& written = sharedWrites[i];
        Touch& read = sharedReads[i];
        if (isUnordered(written, thread) || (write && isUnordered(read, thread))) {
            fault("missing barrier: another thread also uses byte %zu of shared memory", i);
        }
        if (write) {
            written = {epoch, thread};
        } else if (written.epoch < blockEpoch) {
            fault("missing barrier or store: byte %zu of shared memory is read before it is written", i);
        } else {
            read = {epoch, isUnordered(read, thread) ? SEVERAL_THREADS : thread};
        }
    }
}

void checkGlobal(Allocation& allocation, size_t offset, size_t bytes, bool write) {
    if (allocation.writes == nullptr || (!write && allocation.lastWriteEpoch < launchEpoch)) {
        return;
    }
    const unsigned thread = currentThread();
    for (size_t i = offset; i < offset + bytes; i++) {
        Touch& written = allocation.writes[i];
        if (isUnordered(written, thread) || (written.epoch >= launchEpoch && written.epoch < blockEpoch)) {
            fault("race: another thread wrote byte %zu of a buffer in this launch", i);
        }
        if (write) {
            written = {epoch, thread};
            allocation.lastWriteEpoch = epoch;
        }
    }
}

}  // namespace

uintptr_t allocateGlobal(size_t bytes) {
    // Unused addresses on both sides keep a stray access from landing in a neighbour.
    char* pages = (char*) reserve(bytes + 2 * GUARD);
    if (pages == nullptr) {
        return 0;
    }
    // The real driver promises 256-byte alignment, so give exactly that.
    char* start = pages + GUARD + 256;
    const bool tracked = bytes <= LARGEST_TRACKED;
    memset(start, POISON, tracked ? bytes : PAGE);
    Touch* writes = tracked ? (Touch*) reserve(bytes * sizeof(Touch)) : nullptr;
    allocations[(uintptr_t) start] = {(uintptr_t) start, bytes, writes, 0};
    liveBytes += bytes;
    return (uintptr_t) start;
}

bool freeGlobal(uintptr_t address) {
    auto found = allocations.find(address);
    if (found == allocations.end()) {
        return false;
    }
    Allocation& allocation = found->second;
    std::replace(std::begin(recent), std::end(recent), &allocation, (Allocation*) nullptr);
    munmap((char*) address - 256 - GUARD, allocation.bytes + 2 * GUARD);
    if (allocation.writes != nullptr) {
        munmap(allocation.writes, allocation.bytes * sizeof(Touch));
    }
    liveBytes -= allocation.bytes;
    allocations.erase(found);
    return true;
}

bool isGlobalRange(uintptr_t address, size_t bytes) {
    return findAllocation(address, bytes) != nullptr;
}

size_t liveGlobalBytes() {
    return liveBytes;
}

void beginLaunch(const WeftEntry& kernel) {
    sharedStart = kernel.sharedStart;
    sharedBytes = kernel.sharedEnd - kernel.sharedStart;
    sharedWrites.resize(std::max(sharedWrites.size(), sharedBytes));
    sharedReads.resize(sharedWrites.size());
    launchEpoch = ++epoch;
}

void beginBlock() {
    blockEpoch = ++epoch;
}

void passBarrier() {
    ++epoch;
}

char* sharedBase() {
    return sharedStart;
}

void checkAccess(const void* pointer, size_t bytes, size_t alignment, bool write) {
    const uintptr_t address = (uintptr_t) pointer;
    if (isOnThreadStack(address)) {
        return;
    }
    const char* access = write ? "store" : "load";
    if ((address & (alignment - 1)) != 0) {
        fault("misaligned %s of %zu bytes", access, bytes);
    }
    const size_t offset = address - (uintptr_t) sharedStart;
    if (offset < sharedBytes && offset + bytes <= sharedBytes) {
        checkShared(offset, bytes, write);
    } else if (Allocation* allocation = findAllocation(address, bytes)) {
        checkGlobal(*allocation, address - allocation->start, bytes, write);
    } else {
        fault("out-of-bounds %s of %zu bytes", access, bytes);
    }
}

#define ACCESS_HOOKS(bytes)                                                                                            \
    EXPORT void __tsan_read##bytes(void* pointer) { checkAccess(pointer, bytes, bytes, false); }                       \
    EXPORT void __tsan_write##bytes(void* pointer) { checkAccess(pointer, bytes, bytes, true); }
ACCESS_HOOKS(1) ACCESS_HOOKS(2) ACCESS_HOOKS(4) ACCESS_HOOKS(8) ACCESS_HOOKS(16)

// A GPU splits an aligned copy of more than 16 bytes into accesses of 16.
static size_t alignmentOfRange(size_t bytes) {
    return bytes % 16 == 0 ? 16 : 1;
}

EXPORT void __tsan_read_range(void* pointer, size_t bytes) {
    checkAccess(pointer, bytes, alignmentOfRange(bytes), false);
}

EXPORT void __tsan_write_range(void* pointer, size_t bytes) {
    checkAccess(pointer, bytes, alignmentOfRange(bytes), true);
}

EXPORT void __tsan_init() {}

// Undefined behaviour matters more than usual here, since g++ and NVRTC would each make something else of it.
#define UNDEFINED(hook, what) EXPORT void __ubsan_handle_##hook##_abort() { fault(what); }
UNDEFINED(add_overflow, "signed overflow in an addition")
UNDEFINED(sub_overflow, "signed overflow in a subtraction")
UNDEFINED(mul_overflow, "signed overflow in a multiplication")
UNDEFINED(negate_overflow, "signed overflow in a negation")
UNDEFINED(divrem_overflow, "an integer division by zero, or one that overflows")
UNDEFINED(shift_out_of_bounds, "a shift out of range")
UNDEFINED(float_cast_overflow, "a float converted to an integer that cannot hold it")
UNDEFINED(out_of_bounds, "out-of-bounds index of an array")
