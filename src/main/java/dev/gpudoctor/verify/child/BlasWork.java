package dev.gpudoctor.verify.child;

import java.util.List;
import java.util.Map;
import java.util.Random;

/** Layer 4: single-precision matrix products through cuBLAS. */
final class BlasWork {
  private static final int SMALLEST = 128;
  private static final int LARGEST = 4096;
  private static final double SLOW_SECONDS = 0.01;
  private static final int SAMPLES = 64;

  /** A prime, so that no two columns are alike. */
  private static final int PERIOD = 131_071;

  private final Context gpu;
  private final Api blas;
  private final long handle;
  private final float[] left = Context.sample(PERIOD, 4);
  private final float[] right = Context.sample(PERIOD, 5);
  private final long a;
  private final long b;
  private final long c;

  BlasWork(Context gpu, List<String> files) {
    this.gpu = gpu;
    this.blas = Api.load(files, (api, code) -> api.text("cublasGetStatusName", code));
    this.handle = blas.get("cublasCreate_v2");
    this.a = gpu.uploadRepeated(left, (long) LARGEST * LARGEST);
    this.b = gpu.uploadRepeated(right, (long) LARGEST * LARGEST);
    this.c = gpu.allocate((long) LARGEST * LARGEST * Float.BYTES);
  }

  Map<String, Object> run() {
    gpu.time(product(SMALLEST), 1);
    float[] whole = gpu.download(c, SMALLEST * SMALLEST);
    for (int i = 0; i < whole.length; i++) {
      StepEnded.expect(i, whole[i], entry(SMALLEST, i));
    }
    Wire.awaitTurn();
    int size = SMALLEST;
    while (size < LARGEST && isQuick(size)) {
      size *= 2;
    }
    double seconds = gpu.bestTime(product(size));
    Random random = new Random(size);
    for (int i = 0; i < SAMPLES; i++) {
      int index = random.nextInt(size * size);
      StepEnded.expect(
          index, gpu.download(c + (long) index * Float.BYTES, 1)[0], entry(size, index));
    }
    blas.call("cublasDestroy_v2", handle);
    return Map.of("size", size, "gflops", 2 * Math.pow(size, 3) / seconds / 1e9);
  }

  /** A slow GPU stops at a size that it finishes soon. A first call may be slow on any GPU. */
  private boolean isQuick(int size) {
    gpu.time(product(size), 1);
    return gpu.time(product(size), 1) < SLOW_SECONDS;
  }

  private Runnable product(int n) {
    float[] one = {1};
    float[] zero = {0};
    return () -> blas.call("cublasSgemm_v2", handle, 0, 0, n, n, n, one, a, n, b, n, zero, c, n);
  }

  /** cuBLAS stores a matrix column by column. */
  private double entry(int size, int index) {
    double sum = 0;
    for (int k = 0; k < size; k++) {
      sum += left[(k * size + index % size) % PERIOD] * right[(index / size * size + k) % PERIOD];
    }
    return sum;
  }
}
