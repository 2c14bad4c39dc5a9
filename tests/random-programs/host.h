// As much of HIP as random programs use, for the host. Each lane is a coroutine that yields at a barrier.
#include <ucontext.h>

#define __global__ extern "C"
#define __shared__ static
#define __constant__

static struct { unsigned x; } threadIdx, blockIdx;
static ucontext_t scheduler, lanes[THREADS];

static void __syncthreads() { swapcontext(&lanes[threadIdx.x], &scheduler); }

template <class T> T __shfl(T value, unsigned lane, unsigned width) {
    static T values[THREADS];
    values[threadIdx.x] = value;
    __syncthreads();
    value = values[threadIdx.x / width * width + lane % width];
    __syncthreads();
    return value;
}
template <class T> T __shfl_xor(T value, unsigned mask, unsigned width) { return __shfl(value, threadIdx.x ^ mask, width); }

#define ATOMIC(name, updated)                        \
    template <class T> T name(T* address, T value) { \
        T old = *address;                            \
        *address = updated;                          \
        return old;                                  \
    }
ATOMIC(atomicAdd, old + value)
ATOMIC(atomicMin, value < old ? value : old)
ATOMIC(atomicMax, value > old ? value : old)
ATOMIC(atomicOr, old | value)
ATOMIC(atomicXor, old ^ value)
ATOMIC(atomicExch, value)
template <class T> T atomicCAS(T* address, T expected, T value) { return atomicExch(address, *address == expected ? value : *address); }

using Word = unsigned long long;
using Kernel = void(const Word*, Word*, Word*, Word, Word);

extern "C" void launch(Kernel* kernel, const Word* input, Word* output, Word* totals, Word first, Word second) {
    static char stacks[THREADS][64 << 10];
    static unsigned running;
    auto call = [&] { kernel(input, output, totals, first, second); };
    static decltype(call)* body;
    body = &call;
    for (blockIdx.x = 0; blockIdx.x < GROUPS; blockIdx.x++) {
        for (running = 0; running < THREADS; running++) {
            getcontext(&lanes[running]);
            lanes[running].uc_stack = {stacks[running], 0, sizeof stacks[0]};
            lanes[running].uc_link = &scheduler;
            makecontext(&lanes[running], [] { (*body)(), running--; }, 0);
        }
        // All lanes pass the same barriers, so they end in the same round.
        while (running) {
            for (threadIdx.x = 0; threadIdx.x < THREADS; threadIdx.x++) swapcontext(&scheduler, &lanes[threadIdx.x]);
        }
    }
}
