package dev.gpudoctor.verify.child;

import com.sun.jna.Pointer;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;

/** Layer 3: timed copies, whose data must come back as it left. */
final class CopyWork {
  private static final long BYTES = 64 << 20;

  /** A prime, so that a copy that lands at a wrong offset shows. */
  private static final int PERIOD = 65_521;

  private final Context gpu;
  private final Api driver;
  private final Pointer host;
  private final float[] pattern = Context.sample(PERIOD, 3);

  CopyWork(Context gpu) {
    this.gpu = gpu;
    this.driver = gpu.driver;
    this.host = new Pointer(driver.get("cuMemAllocHost_v2", BYTES));
    for (long at = 0; at < BYTES / Float.BYTES; at += PERIOD) {
      host.write(at * Float.BYTES, pattern, 0, periodAt(at));
    }
  }

  private static int periodAt(long at) {
    return (int) Math.min(PERIOD, BYTES / Float.BYTES - at);
  }

  Map<String, Object> bandwidth() {
    long first = gpu.allocate(BYTES);
    long second = gpu.allocate(BYTES);
    Map<String, Object> figures = new LinkedHashMap<>();
    figures.put("bytes", BYTES);
    Wire.awaitTurn();
    double upward = rate(() -> toDevice(first));
    figures.put("onDeviceGBps", rate(() -> driver.call("cuMemcpyDtoD_v2", second, first, BYTES)));
    host.clear(BYTES);
    figures.put("deviceToHostGBps", rate(() -> toHost(second)));
    // Again, since the frameworks' imports compete for the host's memory in bursts.
    figures.put("hostToDeviceGBps", Math.max(upward, rate(() -> toDevice(first))));
    // An idle link may narrow to save power, so it is read straight after the copies.
    figures.putAll(PcieLink.of(gpu));
    finish();
    return figures;
  }

  /** There and back. Without a direct path the driver goes through the host, which is no fault. */
  Map<String, Object> peer(int ordinal) {
    long here = gpu.allocate(BYTES);
    long back = gpu.allocate(BYTES);
    toDevice(here);
    Context other = new Context(driver, ordinal);
    long there = other.allocate(BYTES);
    boolean direct =
        driver.get("cuDeviceCanAccessPeer", gpu.device, other.device) != 0
            && driver.attempt("cuCtxEnablePeerAccess", gpu.handle, 0) == 0;
    gpu.enter();
    direct = direct && driver.attempt("cuCtxEnablePeerAccess", other.handle, 0) == 0;
    Wire.awaitTurn();
    double out =
        rate(() -> driver.call("cuMemcpyPeer", there, other.handle, here, gpu.handle, BYTES));
    double in =
        rate(() -> driver.call("cuMemcpyPeer", back, gpu.handle, there, other.handle, BYTES));
    host.clear(BYTES);
    toHost(back);
    other.freeAll();
    driver.call("cuDevicePrimaryCtxRelease", other.device);
    finish();
    return Map.of(
        "bytes",
        BYTES,
        "peer",
        ordinal,
        "direct",
        direct ? 1 : 0,
        "toPeerGBps",
        out,
        "fromPeerGBps",
        in);
  }

  private void toDevice(long address) {
    driver.call("cuMemcpyHtoD_v2", address, host, BYTES);
  }

  private void toHost(long address) {
    driver.call("cuMemcpyDtoH_v2", host, address, BYTES);
  }

  private double rate(Runnable copy) {
    return (double) BYTES / gpu.bestTime(copy) / 1e9;
  }

  /** Compares the host's buffer with the pattern, and frees it. */
  private void finish() {
    float[] found = new float[PERIOD];
    for (long at = 0; at < BYTES / Float.BYTES; at += PERIOD) {
      int length = periodAt(at);
      host.read(at * Float.BYTES, found, 0, length);
      int odd = Arrays.mismatch(found, 0, length, pattern, 0, length);
      if (odd >= 0) {
        throw StepEnded.wrong(at + odd, found[odd], pattern[odd]);
      }
    }
    driver.call("cuMemFreeHost", host);
  }
}
