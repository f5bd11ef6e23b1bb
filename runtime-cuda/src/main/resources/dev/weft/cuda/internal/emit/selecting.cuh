// Listing what passes a test.

//: Adder

struct Adder {
    __device__ __forceinline__ int operator()(int a, int b) const { return a + b; }
};
//: count_true

// A block counts the true elements in one chunk of the mask.
KERNEL(const bool* __restrict__ mask, i32* __restrict__ counts, const idx length, const idx chunk) {
    __shared__ int scratch[THREADS];
    const idx end = least(length, (blockIdx.x + 1) * chunk);
    int found = 0;
    for (idx position = blockIdx.x * chunk + threadIdx.x; position < end; position += THREADS) {
        found += mask[position];
    }
    found = team_reduce(Team{THREADS, 1}, found, Adder(), scratch);
    if (threadIdx.x == 0) {
        counts[blockIdx.x] = found;
    }
}
//: list_true

// A block lists the true positions of its chunk, after those of the earlier chunks. The last one fills what is left.
KERNEL(const bool* __restrict__ mask, const i32* __restrict__ counts, i64* __restrict__ positions,
        const idx length, const idx chunk, const idx count) {
    __shared__ int scratch[THREADS];
    int earlier = 0;
    for (u32 other = threadIdx.x; other < blockIdx.x; other += THREADS) {
        earlier += counts[other];
    }
    idx next = team_reduce(Team{THREADS, 1}, earlier, Adder(), scratch);
    const idx end = least(length, (blockIdx.x + 1) * chunk);
    for (idx first = blockIdx.x * chunk; first < end; first += THREADS) {
        const idx position = first + threadIdx.x;
        const bool holds = position < end && mask[position];
        int found;
        const idx place = next + team_scan(Team{THREADS, 1}, (int) holds, 0, Adder(), scratch, found);
        if (holds && place < count) {
            positions[place] = position;
        }
        next += found;
    }
    for (idx place = next + threadIdx.x; blockIdx.x + 1 == gridDim.x && place < count; place += THREADS) {
        positions[place] = 0;
    }
}
//: overlaps

// Tells whether the intersection of two boxes is more than the bound's share of their union.
__device__ __forceinline__ bool overlaps(const f32* a, const f32* b, f32 bound) {
    const f32 height = minimum(a[2], b[2]) - maximum(a[0], b[0]), width = minimum(a[3], b[3]) - maximum(a[1], b[1]);
    const f32 shared = height * width;
    const f32 both = (a[2] - a[0]) * (a[3] - a[1]) + (b[2] - b[0]) * (b[3] - b[1]) - shared;
    return height > 0 && shared > 0 && shared / both > bound;
}
//: suppress_boxes

// A block takes one class of one image, and its sorted boxes a batch at a time. Each thread tries its box against those kept so
// far, and notes which earlier boxes of the batch would suppress it. One thread then settles the batch from those bits.
KERNEL(const f32* __restrict__ all_boxes, const f32* __restrict__ scores, const i64* __restrict__ limit,
        const f32* __restrict__ overlap, const f32* __restrict__ least_score, const u32* __restrict__ order,
        i32* all_chosen, const idx classes, const idx boxes, const idx width) {
    constexpr int WORDS = THREADS / 32;
    __shared__ u32 batch[THREADS], rivals[WORDS][THREADS];
    __shared__ bool alive[THREADS];
    __shared__ idx settled;
    const f32* corners = all_boxes + blockIdx.x / classes * boxes * 4;
    const idx row = blockIdx.x * boxes, most = least(*limit, width);
    const f32 bound = *overlap, threshold = *least_score;
    i32* chosen = all_chosen + blockIdx.x * width;
    idx kept = 0;
    for (idx first = 0; first < boxes && kept < most; first += THREADS) {
        const bool exists = first + threadIdx.x < boxes;
        const u32 box = exists ? order[row + first + threadIdx.x] : 0;
        const f32* own = corners + 4 * (idx) box;
        bool survives = exists && (threshold != threshold || scores[row + box] > threshold);
        for (idx other = 0; survives && other < kept; other++) {
            survives = !overlaps(own, corners + 4 * (idx) chosen[other], bound);
        }
        batch[threadIdx.x] = box;
        alive[threadIdx.x] = survives;
        __syncthreads();
        for (int word = 0; survives && word < WORDS; word++) {
            u32 bits = 0;
            for (u32 other = 32 * word; other < 32 * word + 32 && other < threadIdx.x; other++) {
                bits |= (u32) (alive[other] && overlaps(own, corners + 4 * (idx) batch[other], bound)) << other % 32;
            }
            rivals[word][threadIdx.x] = bits;
        }
        __syncthreads();
        if (threadIdx.x == 0) {
            u32 winners[WORDS] = {};
            for (int member = 0; member < THREADS && kept < most; member++) {
                bool wins = alive[member];
                for (int word = 0; wins && word <= member / 32; word++) {
                    wins = (rivals[word][member] & winners[word]) == 0;
                }
                if (wins) {
                    winners[member / 32] |= 1u << member % 32;
                    chosen[kept++] = (i32) batch[member];
                }
            }
            settled = kept;
        }
        __syncthreads();
        kept = settled;
    }
    for (idx place = kept + threadIdx.x; place < width; place += THREADS) {
        chosen[place] = -1;
    }
}
