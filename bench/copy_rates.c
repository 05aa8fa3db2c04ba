/* The best rates of the CUDA runtime's own copies, in bytes a second: to the first card, from it,
 * and within it. The last counts the bytes read and the bytes written. */
#include <cuda_runtime_api.h>
#include <math.h>
#include <stdio.h>

enum { BYTES = 512 << 20, TRIES = 5 };

static double best_rate(void *to, const void *from)
{
    cudaEvent_t start, end;
    cudaEventCreate(&start);
    cudaEventCreate(&end);
    double best = 0;
    for (int i = 0; i < TRIES; i++) {
        float milliseconds = INFINITY;
        cudaEventRecord(start, 0);
        cudaMemcpyAsync(to, from, BYTES, cudaMemcpyDefault, 0);
        cudaEventRecord(end, 0);
        cudaEventSynchronize(end);
        cudaEventElapsedTime(&milliseconds, start, end);
        best = fmax(best, 1e3 * BYTES / milliseconds);
    }
    return best;
}

int main(void)
{
    void *host, *card, *second;
    if (!cudaMallocHost(&host, BYTES) && !cudaMalloc(&card, BYTES) && !cudaMalloc(&second, BYTES)) {
        printf("%.0f ", best_rate(card, host));
        printf("%.0f ", best_rate(host, card));
        printf("%.0f\n", 2 * best_rate(second, card));
    }
    cudaError_t code = cudaGetLastError();
    if (code)
        fprintf(stderr, "%s\n", cudaGetErrorString(code));
    return code != cudaSuccess;
}
