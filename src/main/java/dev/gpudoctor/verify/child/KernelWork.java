package dev.gpudoctor.verify.child;

import com.sun.jna.Memory;
import com.sun.jna.Pointer;
import java.util.Map;

/** Layers 1 and 2: memory that keeps what it is given, and a kernel that the driver compiles. */
final class KernelWork {
  private static final int LENGTH = 1 << 14;
  private static final int BLOCK = 128;
  private static final int JIT_DISABLED = 223;

  private KernelWork() {}

  static Map<String, Object> allocate(Context gpu) {
    float[] values = Context.sample(LENGTH, 1);
    float[] back = gpu.download(gpu.upload(values), LENGTH);
    for (int i = 0; i < LENGTH; i++) {
      StepEnded.expect(i, back[i], values[i]);
    }
    return Map.of();
  }

  static Map<String, Object> launch(Context gpu) {
    float[] values = Context.sample(LENGTH, 2);
    long data = gpu.upload(values);
    try (Memory slot = new Memory(Long.BYTES)) {
      int code = gpu.driver.attempt("cuModuleLoadData", slot, Resources.text("kernel.ptx"));
      if (code == JIT_DISABLED) {
        throw StepEnded.skipped("jit-disabled");
      }
      gpu.driver.check("cuModuleLoadData", code);
      long kernel = gpu.driver.get("cuModuleGetFunction", slot.getLong(0), "triple_plus_index");
      slot.setLong(0, data);
      Pointer[] parameters = {slot};
      gpu.driver.call(
          "cuLaunchKernel", kernel, LENGTH / BLOCK, 1, 1, BLOCK, 1, 1, 0, null, parameters, null);
      gpu.synchronize();
    }
    float[] result = gpu.download(data, LENGTH);
    for (int i = 0; i < LENGTH; i++) {
      StepEnded.expect(i, result[i], 3.0 * values[i] + i);
    }
    return Map.of();
  }
}
