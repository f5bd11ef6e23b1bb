// What generated kernels may call. A kernel's file gets only the sections that it names, and those that they name.
// Each section starts with "//: NAME" and may use the ones above it.

//: i8
typedef signed char i8;
//: i16
typedef short i16;
//: i32
typedef int i32;
//: i64
typedef long long i64;
//: u8
typedef unsigned char u8;
//: u16
typedef unsigned short u16;
//: u32
typedef unsigned u32;
//: u64
typedef unsigned long long u64;
//: f32
typedef float f32;
//: f64
typedef double f64;
//: f16
struct f16 { u16 bits; };
//: bf16
struct bf16 { u16 bits; };
//: least

__device__ __forceinline__ idx least(idx a, idx b) { return a < b ? a : b; }
//: greatest

__device__ __forceinline__ idx greatest(idx a, idx b) { return a > b ? a : b; }
//: from_f16

__device__ __forceinline__ f32 from_f16(f16 x) {
    f32 result;
    asm("cvt.f32.f16 %0, %1;" : "=f"(result) : "h"(x.bits));
    return result;
}
//: to_f16

__device__ __forceinline__ f16 to_f16(f32 x) {
    u16 bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x));
    return f16{bits};
}
//: from_bf16

__device__ __forceinline__ f32 from_bf16(bf16 x) { return __uint_as_float((u32) x.bits << 16); }
//: to_bf16

// Rounds to nearest even in integer arithmetic, which every architecture has.
__device__ __forceinline__ bf16 to_bf16(f32 x) {
    const u32 bits = __float_as_uint(x);
    return bf16{(u16) (x != x ? 0x7fffu : (bits + 0x7fffu + (bits >> 16 & 1u)) >> 16)};
}
//: round_to_odd

// Narrows a value and notes in the last bit whether that was inexact, so that rounding again is like rounding once.
template <typename T> __device__ __forceinline__ f32 round_to_odd(T x, f32 truncated) {
    return __uint_as_float(__float_as_uint(truncated) | ((T) truncated != x));
}
__device__ __forceinline__ f32 round_to_odd(f64 x) { return round_to_odd(x, __double2float_rz(x)); }
__device__ __forceinline__ f32 round_to_odd(i64 x) { return round_to_odd(x, __ll2float_rz(x)); }
__device__ __forceinline__ f32 round_to_odd(u64 x) { return round_to_odd(x, __ull2float_rz(x)); }
//: to_integer

// Truncates and saturates. NaN gives 0.
template <typename T, typename F> __device__ __forceinline__ T to_integer(F x, T lowest, T highest) {
    return x != x ? (T) 0 : x <= (F) lowest ? lowest : x >= (F) highest ? highest : (T) x;
}
//: maximum

// NaN propagates, and -0 is below 0: the sum of two zeros is -0 only if both are.
template <typename F> __device__ __forceinline__ F maximum(F a, F b) {
    return a == 0 && b == 0 ? a + b : a > b || a != a ? a : b;
}
//: minimum

// NaN propagates, and -0 is below 0.
template <typename F> __device__ __forceinline__ F minimum(F a, F b) {
    return a == 0 && b == 0 ? (copysign((F) 1, a) < 0 ? a : b) : a < b || a != a ? a : b;
}
//: sigmoid

// The exponential cannot overflow, so small results keep their precision.
__device__ __forceinline__ f32 sigmoid(f32 x) {
    const f32 e = expf(-fabsf(x));
    return (x >= 0 ? 1 : e) / (1 + e);
}
__device__ __forceinline__ f64 sigmoid(f64 x) {
    const f64 e = exp(-fabs(x));
    return (x >= 0 ? 1 : e) / (1 + e);
}
//: float_floor_mod

template <typename F> __device__ __forceinline__ F float_floor_mod(F a, F b) {
    const F rest = (F) fmod(a, b);
    return rest == 0 ? (F) copysign((F) 0, b) : (rest < 0) == (b < 0) ? rest : rest + b;
}
//: float_floor_div

// Divides what is left after the exact remainder, so that quotient and remainder agree.
template <typename F> __device__ __forceinline__ F float_floor_div(F a, F b) {
    if (b == 0) {
        return a / b;
    }
    const F rest = (F) fmod(a, b);
    const F quotient = (a - rest) / b - (rest != 0 && (rest < 0) != (b < 0) ? 1 : 0);
    const F whole = (F) floor(quotient);
    return quotient == 0 ? (F) copysign((F) 0, a / b) : quotient - whole > (F) 0.5 ? whole + 1 : whole;
}
//: signed_div

// Dividing by zero gives 0, and the lowest value by -1 wraps.
template <typename T> __device__ __forceinline__ T signed_div(T a, T b) {
    return b == 0 ? (T) 0 : b == -1 ? (T) (0 - (u64) a) : (T) (a / b);
}
//: signed_rest

template <typename T> __device__ __forceinline__ T signed_rest(T a, T b) {
    return b == 0 || b == -1 ? (T) 0 : (T) (a % b);
}
//: floor_div

template <typename T> __device__ __forceinline__ T floor_div(T a, T b) {
    return (T) (signed_div(a, b) - (signed_rest(a, b) != 0 && (a < 0) != (b < 0)));
}
//: floor_mod

template <typename T> __device__ __forceinline__ T floor_mod(T a, T b) {
    const T rest = signed_rest(a, b);
    return rest != 0 && (rest < 0) != (b < 0) ? (T) (rest + b) : rest;
}
//: integer_pow

// Wraps. A negative exponent counts as unsigned, which is right for the bases 1 and -1.
template <typename U> __device__ __forceinline__ U integer_pow(U base, U exponent) {
    U result = 1;
    for (; exponent != 0; exponent >>= 1, base *= base) {
        result *= exponent & 1 ? base : 1;
    }
    return result;
}
//: Pack

// Neighbouring elements, which move in accesses of up to 16 bytes.
template <typename T, int N> struct alignas(sizeof(T) * N < 16 ? sizeof(T) * N : 16) Pack {
    T at[N];
};
//: Words
// A pack that is in flight. Held as 16-bit elements, it would be taken apart at once, which waits for its load.
typedef Pack<u32, 4> Words;

//: recast
template <typename To, typename From> __device__ __forceinline__ To recast(From from) {
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}

//: load_aligned

template <int N, typename T> __device__ __forceinline__ Pack<T, N> load_aligned(const T* from) {
    return *(const Pack<T, N>*) from;
}
//: store_aligned

template <int N, typename T> __device__ __forceinline__ void store_aligned(T* to, Pack<T, N> pack) {
    *(Pack<T, N>*) to = pack;
}
//: load_some

// Reads `count` elements, all at once if they make a whole, aligned pack.
template <int N, typename T> __device__ __forceinline__ Pack<T, N> load_some(const T* from, int count) {
    if (count == N && (u64) from % alignof(Pack<T, N>) == 0) {
        return *(const Pack<T, N>*) from;
    }
    Pack<T, N> pack = {};
    #pragma unroll
    for (int i = 0; i < N; i++) {
        if (i < count) {
            pack.at[i] = from[i];
        }
    }
    return pack;
}
//: store_some

// Writes `count` elements, all at once if they make a whole, aligned pack.
template <int N, typename T> __device__ __forceinline__ void store_some(T* to, Pack<T, N> pack, int count) {
    if (count == N && (u64) to % alignof(Pack<T, N>) == 0) {
        *(Pack<T, N>*) to = pack;
        return;
    }
    #pragma unroll
    for (int i = 0; i < N; i++) {
        if (i < count) {
            to[i] = pack.at[i];
        }
    }
}
//: Team

// The threads that share a row: `size` of them, `stride` apart in the block. Both are powers of two.
struct Team {
    int size, stride;

    __device__ __forceinline__ int member() const { return threadIdx.x / stride % size; }
    // The low bits of a thread's number in which a team's members may differ.
    __device__ __forceinline__ int span() const { return size * stride; }
    __device__ __forceinline__ int span_in_warp() const { return span() < 32 ? span() : 32; }
    // The distance between members in different warps.
    __device__ __forceinline__ int warp_stride() const { return stride > 32 ? stride : 32; }
    // The member in the team's first warp that has the same lane as `thread`.
    __device__ __forceinline__ int in_first_warp(int thread) const { return thread & ~(span() - warp_stride()); }
};
//: team_reduce

// Gives each member the combination of all members' values. Every thread of the block must call it. A team within
// one warp needs no scratch memory.
template <typename T, typename Combine>
__device__ __forceinline__ T team_reduce(Team team, T value, Combine combine, void* scratch) {
    for (int distance = team.stride; distance < team.span_in_warp(); distance *= 2) {
        value = combine(value, (T) __shfl_xor_sync(0xffffffffu, value, distance));
    }
    if (team.span() > team.warp_stride()) {
        T* partial = (T*) scratch;
        partial[threadIdx.x] = value;
        __syncthreads();
        const int first = team.in_first_warp(threadIdx.x);
        value = partial[first];
        for (int other = team.warp_stride(); other < team.span(); other += team.warp_stride()) {
            value = combine(value, partial[first + other]);
        }
        __syncthreads();
    }
    return value;
}
//: team_scan

// Gives each member the combination of the earlier members' values, and in `total` that of all. Every thread of the
// block must call it.
template <typename T, typename Combine>
__device__ __forceinline__ T team_scan(Team team, T value, T neutral, Combine combine, void* scratch, T& total) {
    T before = neutral;
    total = value;
    // After each round, `total` covers a run of members twice as long, and `before` its part ahead of this member.
    for (int distance = team.stride; distance < team.span_in_warp(); distance *= 2) {
        const T other = (T) __shfl_xor_sync(0xffffffffu, total, distance);
        before = threadIdx.x & distance ? combine(other, before) : before;
        total = combine(total, other);
    }
    if (team.span() > team.warp_stride()) {
        T* partial = (T*) scratch;
        partial[threadIdx.x] = total;
        __syncthreads();
        const int first = team.in_first_warp(threadIdx.x);
        total = neutral;
        for (int other = 0; other < team.span(); other += team.warp_stride()) {
            before = first + other == (int) threadIdx.x ? combine(total, before) : before;
            total = combine(total, partial[first + other]);
        }
        __syncthreads();
    }
    return before;
}
//: load_matrices

// Loads four 8 x 8 matrices of 16-bit values from shared memory. Lane 8 * m + r points at row r of matrix m.
__device__ __forceinline__ void load_matrices(u32 (&to)[4], const void* row) {
    const u32 address = (u32) __cvta_generic_to_shared(row);
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3]) : "r"(address) : "memory");
}
//: load_matrices_transposed

// Loads four 8 x 8 matrices of 16-bit values from shared memory, and transposes each. Lane 8 * m + r points at row r
// of matrix m.
__device__ __forceinline__ void load_matrices_transposed(u32 (&to)[4], const void* row) {
    const u32 address = (u32) __cvta_generic_to_shared(row);
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3]) : "r"(address) : "memory");
}
//: take_pair_f16
// Rounds two neighbouring elements into one register of a matrix, and leaves in them what the rounding lost.
__device__ __forceinline__ u32 take_pair_f16(f32* x) {
    u32 pair;
    asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(x[1]), "f"(x[0]));
    x[0] -= from_f16(f16{(u16) pair});
    x[1] -= from_f16(f16{(u16) (pair >> 16)});
    return pair;
}

//: take_pair_bf16
// Rounds two neighbouring elements into one register of a matrix, and leaves in them what the rounding lost.
__device__ __forceinline__ u32 take_pair_bf16(f32* x) {
    u32 pair;
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(x[1]), "f"(x[0]));
    x[0] -= from_bf16(bf16{(u16) pair});
    x[1] -= from_bf16(bf16{(u16) (pair >> 16)});
    return pair;
}

//: mma_f16

// Adds a 16 x 16 times a 16 x 8 matrix to `c`, on the tensor cores.
__device__ __forceinline__ void mma_f16(f32* c, const u32 (&a)[4], u32 b0, u32 b1) {
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
                 "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
}
//: mma_bf16

// Adds a 16 x 16 times a 16 x 8 matrix to `c`, on the tensor cores.
__device__ __forceinline__ void mma_bf16(f32* c, const u32 (&a)[4], u32 b0, u32 b1) {
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 "
                 "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
}
