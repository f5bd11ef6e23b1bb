// Sorting and searching. A variant defines the element type T, the signed integer Key of the same width, TILE and STRETCH.

//: key_of

// Returns an integer with the value's order. All NaNs have the largest, and both zeros have one.
__device__ __forceinline__ i32 key_of(f32 x) {
    const i32 bits = (i32) __float_as_uint(x);
    return x != x ? 0x7fffffff : bits < 0 ? -(bits & 0x7fffffff) : bits;
}
__device__ __forceinline__ i64 key_of(f64 x) {
    const i64 bits = __double_as_longlong(x);
    return x != x ? 0x7fffffffffffffffLL : bits < 0 ? -(bits & 0x7fffffffffffffffLL) : bits;
}
__device__ __forceinline__ i32 key_of(i32 x) { return x; }
__device__ __forceinline__ i64 key_of(i64 x) { return x; }
//: sort_runs

// Cuts each row into runs of `span` positions, a power of two, and stores the first `pitch` of each run in order. A block sorts
// TILE / span runs with a bitonic network. Positions break ties, which makes it stable and puts padding last.
KERNEL(const T* __restrict__ values, Key* __restrict__ keys_out, u32* __restrict__ positions_out,
        const idx runs, const idx length, const int span, const int pitch, const int descending) {
    __shared__ Key keys[TILE];
    __shared__ u32 positions[TILE];
    const idx runs_per_row = (length + span - 1) / span;
    const idx first_run = (idx) blockIdx.x * (TILE / span);
    const Key largest = (Key) (~0ull >> (65 - 8 * sizeof(Key)));
    for (int at = threadIdx.x; at < TILE; at += THREADS) {
        const idx run = first_run + at / span, position = run % runs_per_row * span + at % span;
        const bool exists = run < runs && position < length;
        keys[at] = exists ? key_of(values[run / runs_per_row * length + position]) ^ -(Key) descending : largest;
        positions[at] = (u32) position;
    }
    __syncthreads();
    for (int width = 2; width <= span; width *= 2) {
        for (int gap = width / 2; gap > 0; gap /= 2) {
            for (int pair = threadIdx.x; pair < TILE / 2; pair += THREADS) {
                // The first round of a merge pairs mirror images, so that every comparison has one direction.
                const int low = 2 * pair - (pair & (gap - 1)), high = low ^ (2 * gap == width ? width - 1 : gap);
                const Key low_key = keys[low], high_key = keys[high];
                const u32 low_position = positions[low], high_position = positions[high];
                if (high_key < low_key || (high_key == low_key && high_position < low_position)) {
                    keys[low] = high_key;
                    keys[high] = low_key;
                    positions[low] = high_position;
                    positions[high] = low_position;
                }
            }
            __syncthreads();
        }
    }
    for (int at = threadIdx.x; at < TILE; at += THREADS) {
        const idx run = first_run + at / span;
        if (run < runs && at % span < pitch) {
            keys_out[run * pitch + at % span] = keys[at];
            positions_out[run * pitch + at % span] = positions[at];
        }
    }
}
//: merge_runs

// Merges neighbouring runs, which each cover `span` positions of a row and hold the first `count` of those at most. A thread
// finds by bisection how many elements each of the two has given before its stretch of the result, and goes on from there.
KERNEL(const Key* __restrict__ keys, const u32* __restrict__ positions,
        Key* __restrict__ keys_out, u32* __restrict__ positions_out,
        const idx merged_runs, const idx length, const idx span, const idx count) {
    const idx pitch = least(span, count), merged_pitch = least(2 * span, count);
    const idx stretches = (merged_pitch + STRETCH - 1) / STRETCH;
    const idx thread = (idx) blockIdx.x * THREADS + threadIdx.x;
    const idx merged = thread / stretches, first = thread % stretches * STRETCH;
    const idx runs_per_row = (length + span - 1) / span, merged_per_row = (runs_per_row + 1) / 2;
    const idx run = merged % merged_per_row * 2;
    const idx left = (merged / merged_per_row * runs_per_row + run) * pitch, right = left + pitch;
    const idx left_size = least(pitch, length - run * span);
    const idx right_size = greatest(0, least(pitch, length - (run + 1) * span));
    const idx end = least(first + STRETCH, least(merged_pitch, left_size + right_size));
    if (merged >= merged_runs || first >= end) {
        return;
    }
    idx from_left = greatest(0, first - right_size);
    for (idx most = least(first, left_size); from_left < most;) {
        const idx middle = (from_left + most) / 2;
        if (keys[left + middle] <= keys[right + first - 1 - middle]) {
            from_left = middle + 1;
        } else {
            most = middle;
        }
    }
    for (idx rank = first; rank < end; rank++) {
        const idx from_right = rank - from_left;
        const bool takes_left = from_right == right_size
                || (from_left < left_size && keys[left + from_left] <= keys[right + from_right]);
        const idx source = takes_left ? left + from_left++ : right + from_right;
        keys_out[merged * merged_pitch + rank] = keys[source];
        positions_out[merged * merged_pitch + rank] = positions[source];
    }
}
//: take_sorted

// Keys have lost the signs of zeros, so the values come from the rows themselves.
KERNEL(const T* __restrict__ values, const u32* __restrict__ order, T* __restrict__ sorted, i64* __restrict__ positions,
        const idx results, const idx length, const idx count) {
    const idx at = (idx) blockIdx.x * THREADS + threadIdx.x;
    if (at < results) {
        sorted[at] = values[at / count * length + order[at]];
        positions[at] = order[at];
    }
}
//: search_sorted

KERNEL(const T* __restrict__ sorted, const T* __restrict__ wanted, i64* __restrict__ places,
        const idx queries, const idx queries_per_row, const idx length, const int after_equal) {
    const idx query = (idx) blockIdx.x * THREADS + threadIdx.x;
    if (query >= queries) {
        return;
    }
    const idx row = query / queries_per_row * length;
    const Key key = key_of(wanted[query]);
    idx low = 0;
    for (idx high = length; low < high;) {
        const idx middle = (low + high) / 2;
        const Key found = key_of(sorted[row + middle]);
        if (found < key || (after_equal && found == key)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    places[query] = low;
}
