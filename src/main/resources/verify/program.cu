// Layer 6. It includes a C++ header, where a host compiler that is too new for nvcc gives way.
#include <stdio.h>
#include <vector>

__global__ void square(int *values) { values[threadIdx.x] = threadIdx.x * threadIdx.x; }

static bool failed(const char *call, cudaError_t code) {
  if (code != cudaSuccess) {
    printf("@gpudoctor\terror\tdetail=%s: %s (%d)\n", call, cudaGetErrorName(code), (int)code);
  }
  return code != cudaSuccess;
}

static void run(int length) {
  std::vector<int> found(length);
  size_t bytes = length * sizeof(int);
  int *values;
  if (failed("cudaMalloc", cudaMalloc(&values, bytes))) return;
  square<<<1, length>>>(values);
  if (failed("launch", cudaGetLastError())) return;
  if (failed("cudaMemcpy", cudaMemcpy(&found[0], values, bytes, cudaMemcpyDeviceToHost))) return;
  for (int i = 0; i < length; i++) {
    if (found[i] != i * i) {
      printf("@gpudoctor\twrong\tdetail=[%d] %d != %d\n", i, found[i], i * i);
      return;
    }
  }
  printf("@gpudoctor\tpassed\n");
}

int main() {
  run(256);
  printf("@gpudoctor\tdone\n");
  return 0;
}
