package dev.gpudoctor.verify.child;

import com.sun.jna.Memory;
import com.sun.jna.ptr.PointerByReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** The primary context of one GPU, which cuBLAS and cuDNN share, and the memory taken in it. */
final class Context {
  private static final long BATCH_NANOS = 4_000_000;
  private static final long TIMING_NANOS = 40_000_000;

  final Api driver;
  final int device;
  final long handle;
  private final List<Long> allocations = new ArrayList<>();

  Context(Api driver, int ordinal) {
    this.driver = driver;
    this.device = (int) driver.get("cuDeviceGet", ordinal);
    this.handle = driver.get("cuDevicePrimaryCtxRetain", device);
    enter();
  }

  static Api startDriver(List<String> files) {
    Api driver =
        Api.load(
            files,
            (api, code) -> {
              PointerByReference name = new PointerByReference();
              return api.attempt("cuGetErrorName", code, name) == 0 && name.getValue() != null
                  ? name.getValue().getString(0)
                  : null;
            });
    driver.call("cuInit", 0);
    return driver;
  }

  void enter() {
    driver.call("cuCtxSetCurrent", handle);
  }

  void synchronize() {
    driver.call("cuCtxSynchronize");
  }

  long allocate(long bytes) {
    long address = driver.get("cuMemAlloc_v2", bytes);
    allocations.add(address);
    return address;
  }

  void freeAll() {
    allocations.forEach(address -> driver.call("cuMemFree_v2", address));
    allocations.clear();
  }

  long upload(float[] values) {
    return uploadRepeated(values, values.length);
  }

  /** A new array of this length, which holds the values over and over. */
  long uploadRepeated(float[] values, long length) {
    long address = allocate(length * Float.BYTES);
    try (Memory host = new Memory((long) values.length * Float.BYTES)) {
      host.write(0, values, 0, values.length);
      for (long at = 0; at < length; at += values.length) {
        long bytes = Math.min(values.length, length - at) * Float.BYTES;
        driver.call("cuMemcpyHtoD_v2", address + at * Float.BYTES, host, bytes);
      }
    }
    return address;
  }

  float[] download(long address, int length) {
    float[] values = new float[length];
    driver.call("cuMemcpyDtoH_v2", values, address, (long) length * Float.BYTES);
    return values;
  }

  /** Runs the work that many times, and returns the seconds that one took. */
  double time(Runnable work, long times) {
    long start = System.nanoTime();
    for (long i = 0; i < times; i++) {
      work.run();
    }
    synchronize();
    return Math.max(1, System.nanoTime() - start) / 1e9 / (double) times;
  }

  /** The best of several batches, so that another program's burst of work does not count. */
  double bestTime(Runnable work) {
    time(work, 1);
    double best = time(work, 1);
    long end = System.nanoTime() + TIMING_NANOS;
    while (System.nanoTime() < end) {
      best = Math.min(best, time(work, 1 + (long) Math.min(200, BATCH_NANOS / 1e9 / best)));
    }
    return best;
  }

  /** Whole numbers from -4 to 4, the same on every run. */
  static float[] sample(int length, int seed) {
    Random random = new Random(seed);
    float[] values = new float[length];
    for (int i = 0; i < length; i++) {
      values[i] = (float) (random.nextInt(9) - 4);
    }
    return values;
  }
}
