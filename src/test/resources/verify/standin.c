/* A driver, NVML, cuBLAS and cuDNN that compute on the CPU; one is chosen with -DDRIVER and so on.
 *
 * FAULT=function:kind makes that function fail. The kind is an error code, or wrong, abort, bus,
 * segv or hang. GPUS is the number of devices, and LANES the width of their links. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int setting(const char *name, int usual) { return getenv(name) ? atoi(getenv(name)) : usual; }

static const char *fault(const char *function) {
  const char *wanted = getenv("FAULT");
  size_t length = strlen(function);
  return wanted && !strncmp(wanted, function, length) && wanted[length] == ':' ? wanted + length + 1 : "";
}

static int misbehave(const char *kind) {
  if (!strcmp(kind, "abort")) fputs("stand-in: cannot go on\n", stderr), abort();
  if (!strcmp(kind, "bus")) raise(SIGBUS);
  if (!strcmp(kind, "segv")) *(volatile int *)8 = 0;
  if (!strcmp(kind, "hang")) {
    FILE *note = getenv("HUNG") ? fopen(getenv("HUNG"), "w") : NULL;
    if (note) fprintf(note, "%d", getpid()), fclose(note);
    for (;;) pause();
  }
  return atoi(kind);
}

#define WRONG (!strcmp(fault(__func__), "wrong"))
#define API(name, parameters, ...) \
  int name parameters { int status = misbehave(fault(__func__)); if (status) return status; __VA_ARGS__; return 0; }

#ifdef DRIVER
API(cuInit, (int flags))
API(cuDriverGetVersion, (int *version), *version = 13000)
API(cuDeviceGetCount, (int *count), *count = setting("GPUS", 1))
API(cuDeviceGet, (int *device, int ordinal), *device = ordinal)
API(cuDeviceGetName, (char *name, int size, int device), strcpy(name, "Stand-in"))
API(cuDeviceGetAttribute, (int *value, int which, int device), *value = which == 75 ? 9 : which == 33 ? device : 0)
API(cuDeviceGetPCIBusId, (char *bus, int size, int device), strcpy(bus, "ffff:00:00.0"))
API(cuDevicePrimaryCtxRetain, (long *context, int device), *context = device + 1)
API(cuDevicePrimaryCtxRelease, (int device))
API(cuCtxSetCurrent, (long context))
API(cuCtxSynchronize, (void))
API(cuDeviceCanAccessPeer, (int *can, int device, int peer), *can = 1)
API(cuCtxEnablePeerAccess, (long context, int flags))
API(cuMemAlloc_v2, (void **at, size_t bytes), *at = calloc(1, bytes))
API(cuMemAllocHost_v2, (void **at, size_t bytes), *at = calloc(1, bytes))
API(cuMemFree_v2, (void *at), free(at))
API(cuMemFreeHost, (void *at), free(at))
/* No faster than four lanes could carry. */
API(cuMemcpyHtoD_v2, (void *to, void *from, size_t bytes), memcpy(to, from, bytes), usleep(bytes >> 14))
API(cuMemcpyDtoH_v2, (void *to, void *from, size_t bytes), memcpy(to, from, bytes))
API(cuMemcpyDtoD_v2, (char *to, void *from, size_t bytes), memcpy(to, from, bytes), to[bytes - 3] ^= WRONG)
API(cuMemcpyPeer, (char *to, long a, void *from, long b, size_t bytes), memcpy(to, from, bytes), to[9] += WRONG)
API(cuModuleLoadData, (long *module, char *ptx), if (!strstr(ptx, ".entry")) return 218; *module = 1)
API(cuModuleGetFunction, (long *function, long module, char *name), *function = 1)
API(cuLaunchKernel, (long f, int blocks, int gy, int gz, int threads, int by, int bz, int shared, long stream, float ***parameters),
    for (int i = WRONG; i < blocks * threads; i++) (**parameters)[i] = 3 * (**parameters)[i] + i;
    (**parameters)[5] += WRONG)
API(cuGetErrorName, (int code, const char **name), *name = code == 2 ? "CUDA_ERROR_OUT_OF_MEMORY" : "CUDA_ERROR_STANDIN")
#endif

#ifdef NVML
API(nvmlInit_v2, (void))
API(nvmlDeviceGetHandleByPciBusId_v2, (char *bus, long *device), *device = 1)
API(nvmlDeviceGetCurrPcieLinkWidth, (long device, int *lanes), *lanes = setting("LANES", 16))
API(nvmlDeviceGetMaxPcieLinkWidth, (long device, int *lanes), *lanes = 16)
#endif

#ifdef CUBLAS
API(cublasCreate_v2, (long *handle), *handle = 1)
API(cublasDestroy_v2, (long handle))
API(cublasSgemm_v2, (long handle, int ta, int tb, int m, int n, int k, float *alpha, float *a, int lda, float *b, int ldb, float *beta, float *c, int ldc),
    for (int column = 0; column < n; column++)
      for (int row = 0; row < m; row++) {
        float sum = 0;
        for (int i = 0; i < k; i++) sum += a[i * lda + row] * b[column * ldb + i];
        c[column * ldc + row] = *alpha * sum;
      }
    c[77] += WRONG)
#endif

#ifdef CUDNN
typedef struct { int n, c, h, w; } Shape;
size_t cudnnGetVersion(void) { return CUDNN; }
const char *cudnnGetErrorString(int code) { return "CUDNN_STATUS_STANDIN"; }
API(cudnnCreate, (long *handle), *handle = 1)
API(cudnnDestroy, (long handle))
API(cudnnCreateTensorDescriptor, (Shape **shape), *shape = malloc(sizeof(Shape)))
API(cudnnCreateFilterDescriptor, (Shape **shape), *shape = malloc(sizeof(Shape)))
API(cudnnCreateConvolutionDescriptor, (long *convolution), *convolution = 1)
API(cudnnSetTensor4dDescriptor, (Shape *shape, int format, int type, int n, int c, int h, int w), *shape = (Shape){n, c, h, w})
API(cudnnSetFilter4dDescriptor, (Shape *shape, int type, int format, int n, int c, int h, int w), *shape = (Shape){n, c, h, w})
API(cudnnSetConvolution2dDescriptor, (long convolution))
API(cudnnConvolutionForward, (long handle, float *alpha, Shape *xs, float *x, Shape *ws, float *w, long convolution, int algorithm, void *space, size_t size, float *beta, Shape *ys, float *y),
    for (int n = 0; n < ys->n; n++) for (int k = 0; k < ys->c; k++)
      for (int row = 0; row < ys->h; row++) for (int column = 0; column < ys->w; column++, y++) {
        *y = 0;
        for (int c = 0; c < ws->c; c++) for (int r = 0; r < ws->h; r++) for (int s = 0; s < ws->w; s++)
          *y += x[((n * xs->c + c) * xs->h + row + r) * xs->w + column + s] * w[((k * ws->c + c) * ws->h + r) * ws->w + s];
      }
    if (WRONG) y[-1] = 0.0f / 0.0f)
#endif
