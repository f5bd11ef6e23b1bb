// A block's threads, as fibers that run in turn until each meets a barrier or a warp-wide instruction.
#include "emulator.h"

#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <sys/mman.h>

extern "C" {
__attribute__((visibility("default"))) Dim3 threadIdx, blockIdx, blockDim, gridDim;
}

// Saves the registers that a callee must preserve, and goes on where `resume` was saved. swapcontext would also make
// two system calls each time.
extern "C" void switchStack(void** save, void* resume);
asm(R"(
    .pushsection .text
    .hidden switchStack
switchStack:
    pushq %rbp; pushq %rbx; pushq %r12; pushq %r13; pushq %r14; pushq %r15
    movq %rsp, (%rdi)
    movq %rsi, %rsp
    popq %r15; popq %r14; popq %r13; popq %r12; popq %rbx; popq %rbp
    ret
    .popsection
)");

namespace {

constexpr unsigned WARP = 32;
constexpr unsigned MOST_THREADS = 1024;
constexpr size_t STACK_BYTES = 1 << 20;

enum class State { READY, AT_WARP_INSTRUCTION, AT_BARRIER, DONE };

struct Fiber {
    void* stack;
    State state;
    const void* waitsAt;
};

char* const stacks = (char*) mmap(
    nullptr, MOST_THREADS * STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
Fiber fibers[MOST_THREADS];
Offer offers[MOST_THREADS], published[WARP];
void* schedulerStack;
const WeftEntry* runningKernel;
const unsigned long long* runningArguments;
std::string failure;

// Every other launch runs its blocks and threads backwards, so that no result can depend on their order.
bool backwards;

unsigned inOrder(unsigned position, unsigned count) {
    return backwards ? count - 1 - position : position;
}

void yield(State state, const void* place) {
    Fiber& fiber = fibers[threadIdx.x];
    fiber.state = state;
    fiber.waitsAt = place;
    switchStack(&fiber.stack, schedulerStack);
}

void threadMain() {
    runningKernel->run(runningArguments);
    yield(State::DONE, nullptr);
}

void startFiber(unsigned thread) {
    // Staggered, or the tops of all stacks would compete for the same cache sets.
    void** top = (void**) (stacks + (thread + 1) * STACK_BYTES - thread % 64 * 320);
    top[-2] = (void*) threadMain;
    fibers[thread] = {top - 8, State::READY, nullptr};
}

bool allAgree(unsigned first, unsigned count) {
    for (unsigned thread = first; thread < first + count; thread++) {
        if (fibers[thread].state != fibers[first].state || fibers[thread].waitsAt != fibers[first].waitsAt) {
            return false;
        }
    }
    return true;
}

// Runs a warp until its lanes are done or at a barrier.
bool runWarp(unsigned first) {
    while (true) {
        for (unsigned lane = 0; lane < WARP; lane++) {
            threadIdx.x = first + inOrder(lane, WARP);
            switchStack(&schedulerStack, fibers[threadIdx.x].stack);
            if (!failure.empty()) {
                return false;
            }
        }
        if (!allAgree(first, WARP)) {
            failure = "the lanes of a warp do not all reach the same barrier or warp-wide instruction";
            return false;
        }
        if (fibers[first].state != State::AT_WARP_INSTRUCTION) {
            return true;
        }
        memcpy(published, offers + first, sizeof published);
    }
}

bool runBlock(unsigned threads) {
    beginBlock();
    for (unsigned thread = 0; thread < threads; thread++) {
        startFiber(thread);
    }
    while (true) {
        for (unsigned warp = 0; warp < threads / WARP; warp++) {
            if (!runWarp(inOrder(warp, threads / WARP) * WARP)) {
                return false;
            }
        }
        if (!allAgree(0, threads)) {
            failure = "the warps of a block do not all reach the same barrier";
            return false;
        }
        if (fibers[0].state == State::DONE) {
            return true;
        }
        passBarrier();
    }
}

}  // namespace

std::string runGrid(const WeftEntry& kernel, unsigned blocks, unsigned threads, const unsigned long long* arguments) {
    runningKernel = &kernel;
    runningArguments = arguments;
    gridDim = {blocks, 1, 1};
    blockDim = {threads, 1, 1};
    backwards = !backwards;
    failure.clear();
    beginLaunch(kernel);
    for (unsigned block = 0; block < blocks; block++) {
        blockIdx.x = inOrder(block, blocks);
        if (!runBlock(threads)) {
            return failure + " (block " + std::to_string(blockIdx.x) + ", thread " + std::to_string(threadIdx.x) + ")";
        }
    }
    return "";
}

void fault(const char* format, ...) {
    char text[256];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    failure = text;
    yield(State::DONE, nullptr);
    __builtin_trap();
}

bool isOnThreadStack(uintptr_t address) {
    return address - (uintptr_t) stacks < MOST_THREADS * STACK_BYTES;
}

unsigned currentThread() {
    return threadIdx.x;
}

const Offer* exchange(const Offer& mine, const void* instruction) {
    offers[threadIdx.x] = mine;
    yield(State::AT_WARP_INSTRUCTION, instruction);
    return published;
}

EXPORT void __syncthreads() {
    yield(State::AT_BARRIER, __builtin_return_address(0));
}
