// A whole program, as nvcc or hipcc would take it.
#include <cuda_runtime.h>

#include <concepts>
#include <iostream>
#include <stdexcept>
#include <tuple>
#include <vector>

// It has no `__device__`, and a kernel calls it all the same.
static int doubled(int x) { return 2 * x; }

template <std::integral T, int Step> __global__ void advance(T* values) {
    auto [first, second] = std::tuple(values[0], values[1]);
    values[0] = doubled(second) + Step;
    values[1] = first;
}

template __global__ void advance<short, 1>(short*);

static void check(cudaError_t status) {
    if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

template <class T> void launch(std::vector<T>& values, cudaStream_t stream) {
    T* buffer;
    check(cudaMalloc(&buffer, values.size() * sizeof(T)));
    check(cudaMemcpy(buffer, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice));
    advance<T, 5><<<dim3(1), 1, 0, stream>>>(buffer);
    check(cudaGetLastError());
}

int main() {
    std::vector<int> values = {1, 2};
    launch(values, nullptr);
    std::cout << "launched" << std::endl;
}
