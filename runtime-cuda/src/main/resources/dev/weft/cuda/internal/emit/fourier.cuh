// Fourier transforms, in the stages that FourierStages describes. A variant defines the type T, and RADIX for a stage.

//: Complex

struct Complex {
    T re, im;

    __device__ __forceinline__ Complex operator+(Complex z) const { return {re + z.re, im + z.im}; }
    __device__ __forceinline__ Complex operator*(Complex z) const { return {re * z.re - im * z.im, re * z.im + im * z.re}; }
};
//: unit_root

// Returns exp(-2 pi i power / order). Whole quarter turns are taken exactly, so that their zeros are zeros.
__device__ __forceinline__ Complex unit_root(idx power, idx order) {
    const idx quarters = 4 * power / order;
    const f64 angle = 1.5707963267948966 * (f64) (4 * power % order) / (f64) order;
    const T sign = quarters < 2 ? 1 : -1, cosine = sign * (T) cos(angle), sine = sign * (T) sin(angle);
    return quarters % 2 == 0 ? Complex{cosine, -sine} : Complex{-sine, -cosine};
}
//: chirp

__device__ __forceinline__ Complex chirp(idx k, idx length) { return unit_root(k * k % (2 * length), 2 * length); }
//: make_roots

KERNEL(Complex* __restrict__ roots, const idx size) {
    const idx k = (idx) blockIdx.x * THREADS + threadIdx.x;
    if (k < size) {
        roots[k] = unit_root(k, size);
    }
}
//: run_butterflies

// One stage of Stockham's transform, with a thread for each butterfly. The stride is the product of the earlier radices.
KERNEL(const T* __restrict__ re, const T* __restrict__ im, T* __restrict__ re_out, T* __restrict__ im_out,
        const Complex* __restrict__ roots, const idx butterflies, const int size, const int stride) {
    const idx thread = (idx) blockIdx.x * THREADS + threadIdx.x;
    if (thread >= butterflies) {
        return;
    }
    const int gap = size / RADIX, butterfly = (int) (thread % gap), turn = butterfly / stride * stride;
    const idx row = thread / gap * size;
    Complex x[RADIX];
#pragma unroll
    for (int j = 0; j < RADIX; j++) {
        x[j] = {re[row + butterfly + j * gap], im[row + butterfly + j * gap]};
    }
    for (int k = 0; k < RADIX; k++) {
        Complex sum = x[0];
#pragma unroll
        for (int j = 1; j < RADIX; j++) {
            sum = sum + x[j] * roots[j * k % RADIX * gap];
        }
        const Complex turned = k == 0 ? sum : sum * roots[k * turn];
        const idx at = row + butterfly + (RADIX - 1) * turn + k * stride;
        re_out[at] = turned.re;
        im_out[at] = turned.im;
    }
}
//: chirp_signals

// Multiplies each signal by the chirp and pads it. The row after the last gets the filter: the chirp's conjugate on both sides
// of position 0, with the scale of the inverse transform.
KERNEL(const T* __restrict__ re, const T* __restrict__ im, T* __restrict__ re_out, T* __restrict__ im_out,
        const idx rows, const idx length, const idx size) {
    const idx at = (idx) blockIdx.x * THREADS + threadIdx.x, row = at / size, k = at % size;
    if (row > rows) {
        return;
    }
    Complex value = {0, 0};
    if (row < rows && k < length) {
        value = Complex{re[row * length + k], im[row * length + k]} * chirp(k, length);
    } else if (row == rows && least(k, size - k) < length) {
        const Complex tap = chirp(least(k, size - k), length);
        value = {tap.re / (T) size, -tap.im / (T) size};
    }
    re_out[at] = value.re;
    im_out[at] = value.im;
}
//: filter_spectra

KERNEL(const T* __restrict__ re, const T* __restrict__ im, T* __restrict__ re_out, T* __restrict__ im_out,
        const idx rows, const idx, const idx size) {
    const idx at = (idx) blockIdx.x * THREADS + threadIdx.x, filter = rows * size + at % size;
    if (at < rows * size) {
        const Complex value = Complex{re[at], im[at]} * Complex{re[filter], im[filter]};
        re_out[at] = value.re;
        im_out[at] = value.im;
    }
}
//: chirp_results

// The second transform stood in for an inverse one, so the convolution has come out backwards.
KERNEL(const T* __restrict__ re, const T* __restrict__ im, T* __restrict__ re_out, T* __restrict__ im_out,
        const idx rows, const idx length, const idx size) {
    const idx at = (idx) blockIdx.x * THREADS + threadIdx.x, k = at % length;
    if (at < rows * length) {
        const idx source = at / length * size + (size - k) % size;
        const Complex value = Complex{re[source], im[source]} * chirp(k, length);
        re_out[at] = value.re;
        im_out[at] = value.im;
    }
}
//: pack_real

// Makes a complex number of each one or two real samples.
KERNEL(const T* __restrict__ samples, T* __restrict__ re, T* __restrict__ im, const idx numbers, const int each) {
    const idx at = (idx) blockIdx.x * THREADS + threadIdx.x;
    if (at < numbers) {
        re[at] = samples[each * at];
        im[at] = each == 2 ? samples[2 * at + 1] : 0;
    }
}
//: unpack_real

// Gives the frequencies of real rows that are not negative, from the transforms of what pack_real made.
KERNEL(const T* __restrict__ re, const T* __restrict__ im, T* __restrict__ re_out, T* __restrict__ im_out,
        const Complex* __restrict__ roots, const idx rows, const idx length, const idx samples) {
    const idx at = (idx) blockIdx.x * THREADS + threadIdx.x, row = at / (samples / 2 + 1), k = at % (samples / 2 + 1);
    if (row >= rows) {
        return;
    }
    const idx own = row * length + k % length, mirror = row * length + (length - k) % length;
    Complex value = {re[own], im[own]};
    if (length < samples) {
        const Complex even = {re[own] + re[mirror], im[own] - im[mirror]}, odd = {im[own] + im[mirror], re[mirror] - re[own]};
        const Complex twice = even + odd * roots[k];
        value = {twice.re / 2, twice.im / 2};
    }
    re_out[at] = value.re;
    im_out[at] = value.im;
}
