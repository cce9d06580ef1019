#include <lloydscope/KMeans.h>

#include <cuda_runtime_api.h>

#include <iostream>

int main() try {
    const float values[] = {0, 0, 10, 0, 0, 2, 10, 4};
    void* copy = nullptr;
    if (cudaMalloc(&copy, sizeof values) != cudaSuccess ||
        cudaMemcpy(copy, values, sizeof values, cudaMemcpyHostToDevice) != cudaSuccess)
        throw std::runtime_error("There is no usable GPU.");
    const lloydscope::Clustering found =
        lloydscope::KMeans(2).cluster({static_cast<const float*>(copy), 4, 2});
    cudaFree(copy);
    for (const int label : found.labels())
        std::cout << label << ' ';
    std::cout << "inertia " << found.inertia() << '\n';
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
