/* Makes the CUDA runtime seem to fail, with no harm to the card: MIDSTATE_CUDA_ERROR=CODE@N gives
 * that error code for the Nth wait of each process. The rig is linked with --wrap to get here. */
#include <stdatomic.h>
#include <stdlib.h>

#ifdef WITH_CUDA
#include <cuda_runtime_api.h>

cudaError_t real_wait(cudaEvent_t event) __asm__("__real_cudaEventSynchronize");
cudaError_t wrapped_wait(cudaEvent_t event) __asm__("__wrap_cudaEventSynchronize");

cudaError_t wrapped_wait(cudaEvent_t event)
{
    static atomic_long waits;
    cudaError_t code = real_wait(event);
    char *order = getenv("MIDSTATE_CUDA_ERROR");
    if (!order)
        return code;
    cudaError_t injected = (cudaError_t)strtol(order, &order, 10);
    return ++waits == strtol(order + 1, NULL, 10) ? injected : code;
}
#endif
