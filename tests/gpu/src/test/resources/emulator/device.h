// Lets g++ compile a CUDA kernel. It includes nothing, since it is parsed once for every kernel.
#pragma once

#define __CUDA_ARCH__ 800
#define __global__
#define __device__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __shared__ static __attribute__((section("weft_shared")))

struct Dim3 {
    unsigned x, y, z;
};

extern "C" {
extern const Dim3 threadIdx, blockIdx, blockDim, gridDim;

void __syncthreads();

// Waits for the whole warp, and returns the value of lane `source`.
unsigned long long weft_shuffle(unsigned mask, unsigned long long value, unsigned source);

// The stand-in for NVRTC turns each inline PTX instruction into a call of the function with its name.
void ptx_cvt_rn_f16_f32(unsigned short& result, float value);
void ptx_cvt_rn_f16x2_f32(unsigned& result, float high, float low);
void ptx_cvt_rn_bf16x2_f32(unsigned& result, float high, float low);
void ptx_cvt_f32_f16(float& result, unsigned short value);
void ptx_ldmatrix_sync_aligned_m8n8_x4_shared_b16(unsigned&, unsigned&, unsigned&, unsigned&, unsigned row);
void ptx_ldmatrix_sync_aligned_m8n8_x4_trans_shared_b16(unsigned&, unsigned&, unsigned&, unsigned&, unsigned row);
#define WEFT_MMA_OPERANDS                                                                                              \
    float&, float&, float&, float&, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, float, float, float, float
void ptx_mma_sync_aligned_m16n8k16_row_col_f32_f16_f16_f32(WEFT_MMA_OPERANDS);
void ptx_mma_sync_aligned_m16n8k16_row_col_f32_bf16_bf16_f32(WEFT_MMA_OPERANDS);
unsigned long __cvta_generic_to_shared(const void* pointer);

float __ll2float_rz(long long value);
float __ull2float_rz(unsigned long long value);
float __double2float_rz(double value);

#define WEFT_UNARY(name) float name##f(float); double name(double);
#define WEFT_BINARY(name) float name##f(float, float); double name(double, double);
WEFT_UNARY(fabs) WEFT_UNARY(sqrt) WEFT_UNARY(floor) WEFT_UNARY(ceil) WEFT_UNARY(rint)
WEFT_UNARY(exp) WEFT_UNARY(expm1) WEFT_UNARY(log) WEFT_UNARY(log1p) WEFT_UNARY(erf)
WEFT_UNARY(sin) WEFT_UNARY(cos) WEFT_UNARY(tan) WEFT_UNARY(asin) WEFT_UNARY(acos) WEFT_UNARY(atan)
WEFT_UNARY(sinh) WEFT_UNARY(cosh) WEFT_UNARY(tanh) WEFT_UNARY(asinh) WEFT_UNARY(acosh) WEFT_UNARY(atanh)
WEFT_BINARY(pow) WEFT_BINARY(fmod) WEFT_BINARY(fmax) WEFT_BINARY(copysign)
float fmaf(float, float, float);
double fma(double, double, double);
}

#define memcpy __builtin_memcpy
#define __float_as_uint(x) __builtin_bit_cast(unsigned, (float) (x))
#define __uint_as_float(x) __builtin_bit_cast(float, (unsigned) (x))
#define __double_as_longlong(x) __builtin_bit_cast(long long, (double) (x))
#define __longlong_as_double(x) __builtin_bit_cast(double, (long long) (x))

#define WEFT_UNCHECKED __attribute__((no_sanitize("thread", "undefined")))

template <typename T> WEFT_UNCHECKED T __shfl_sync(unsigned mask, T value, int source) {
    union { unsigned long long bits; T value; } word{0};
    word.value = value;
    word.bits = weft_shuffle(mask, word.bits, source & 31);
    return word.value;
}

template <typename T> T __shfl_xor_sync(unsigned mask, T value, int flip) {
    return __shfl_sync(mask, value, threadIdx.x ^ flip);
}

// What the stand-in driver needs to launch a kernel. Each argument takes one 64-bit slot.
struct WeftEntry {
    void (*run)(const unsigned long long* arguments);
    const unsigned char* parameterBytes;  // Ends with zero.
    char* sharedStart;
    char* sharedEnd;
};

template <int... I> struct WeftPositions {};

template <auto Kernel, typename = decltype(Kernel)> struct WeftLauncher;

template <auto Kernel, typename... P> struct WeftLauncher<Kernel, void (*)(P...)> {
    static constexpr unsigned char bytes[] = {sizeof(P)..., 0};

    template <int... I> WEFT_UNCHECKED static void call(const unsigned long long* slots, WeftPositions<I...>) {
        Kernel(*(const P*) (slots + I)...);
    }

    static void run(const unsigned long long* slots) {
        call(slots, WeftPositions<__integer_pack((int) sizeof...(P))...>());
    }
};

#define WEFT_ENTRY(kernel)                                                                                             \
    extern "C" __attribute__((weak, visibility("hidden"))) char __start_weft_shared[], __stop_weft_shared[];           \
    extern "C" __attribute__((visibility("default"))) const WeftEntry weft_entry_##kernel = {                          \
        WeftLauncher<&kernel>::run, WeftLauncher<&kernel>::bytes, __start_weft_shared, __stop_weft_shared};
