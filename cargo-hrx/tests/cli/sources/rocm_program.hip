// An ordinary ROCm program, against AMD's headers. Its argument chooses what it does.
#include <hip/hip_runtime.h>

#include <cassert>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#define CHECK(call) \
    if (hipError_t status = (call)) std::printf("%s: %s\n", #call, hipGetErrorName(status)), std::exit(3)

__device__ int offset = 1000;

__global__ void scale(int* values, int count) {
    volatile int spilled[100];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    spilled[i % 100] = offset;
    if (i < count) values[i] = 2 * values[i] + spilled[i % 100];
}

__global__ void greet(float value) { printf("lane %d of workgroup %d has %.1f\n", threadIdx.x, blockIdx.x, value); }
__global__ void poke(int* values, long index) { values[index] = 1; } // POKE
__global__ void race(int* total) { *total += 1; } // RACE
__global__ void insist(int value) { assert(value == 1); }

__global__ void count(int* total) { atomicAdd(total, 1); }

// More than the heap starts with, so the host maps new memory while the kernel runs.
__global__ void allocate(size_t bytes) {
    auto* memory = (volatile char*)malloc(bytes);
    memory[bytes - 1] = 9;
    printf("read back %d\n", memory[bytes - 1]);
    free((void*)memory);
}

// From hip_ext.h. It counts the grid in work-items.
extern "C" hipError_t hipExtModuleLaunchKernel(hipFunction_t, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                                               size_t, hipStream_t, void**, void**, hipEvent_t, hipEvent_t, unsigned);

void ragged(int* total) {
    hipFunction_t function;
    void* arguments[] = {&total};
    int counted;
    CHECK(hipGetFuncBySymbol(&function, (void*)count));
    CHECK(hipExtModuleLaunchKernel(function, 70, 5, 1, 32, 2, 1, 0, nullptr, arguments, nullptr, nullptr, nullptr, 0));
    CHECK(hipMemcpy(&counted, total, sizeof counted, hipMemcpyDefault));
    std::printf("%d work-items\n", counted);
}

void reserve() {
    hipMemAllocationProp kind{.type = hipMemAllocationTypePinned, .location = {hipMemLocationTypeDevice, 0}};
    hipMemGenericAllocationHandle_t memory;
    CHECK(hipMemCreate(&memory, 2 << 20, &kind, 0));
}

// Large enough that HIP lends the host's own pages to the GPU, and has ROCr copy them.
void compute() {
    const int count = 3'000'001;
    std::vector<int> host(count, 5);
    int *values, offset_value = 7;
    hipStream_t other;
    hipEvent_t start, end;
    float milliseconds;
    CHECK(hipMalloc(&values, count * sizeof(int)));
    CHECK(hipStreamCreateWithFlags(&other, hipStreamNonBlocking));
    CHECK(hipEventCreate(&start));
    CHECK(hipEventCreate(&end));
    CHECK(hipMemcpy(values, host.data(), count * sizeof(int), hipMemcpyDefault));
    CHECK(hipMemcpyToSymbol(offset, &offset_value, sizeof(int)));
    CHECK(hipMemset(values + 1, 0, sizeof(int)));
    CHECK(hipEventRecord(start));
    scale<<<40, 256>>>(values, 10'000);
    CHECK(hipEventRecord(end));
    CHECK(hipStreamWaitEvent(other, end));
    scale<<<1, 3, 0, other>>>(values, 3);
    CHECK(hipStreamSynchronize(other));
    CHECK(hipMemcpy(host.data(), values, count * sizeof(int), hipMemcpyDefault));
    CHECK(hipEventElapsedTime(&milliseconds, start, end));
    std::printf("%d %d %d %d, timed %d\n", host[0], host[1], host[9'999], host[count - 1], milliseconds > 0);
}

int main(int, char** arguments) {
    std::string task = arguments[1];
    int* values;
    CHECK(hipMalloc(&values, 10 * sizeof(int)));
    CHECK(hipMemset(values, 0, 10 * sizeof(int)));
    if (task == "compute") compute();
    if (task == "greet") greet<<<2, 40>>>(1.5f);
    if (task == "overrun") poke<<<1, 1>>>(values, 10);
    if (task == "stray") poke<<<1, 1>>>(values, 1024);
    if (task == "race") race<<<2, 1>>>(values);
    if (task == "assert") insist<<<1, 1>>>(2);
    if (task == "allocate") allocate<<<1, 1>>>(64 << 20);
    if (task == "ragged") ragged(values);
    if (task == "reserve") reserve();
    if (task == "terminate") std::raise(SIGTERM);
    CHECK(hipDeviceSynchronize());
    return task == "exit" ? 42 : 0;
}
