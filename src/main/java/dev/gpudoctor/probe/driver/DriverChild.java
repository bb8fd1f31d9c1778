package dev.gpudoctor.probe.driver;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.jna.Memory;
import com.sun.jna.NativeLibrary;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;

/**
 * The child process that calls {@code cuInit} and lists the devices, as {@code key=value} lines. It
 * sets the pace of a whole check, so it loads JNA and nothing else.
 */
public final class DriverChild {
  private static final String DRIVER = File.separatorChar == '\\' ? "nvcuda.dll" : "libcuda.so.1";
  private static final int MULTIPROCESSOR_COUNT = 16;
  private static final int PCI_BUS = 33;
  private static final int PCI_DEVICE = 34;
  private static final int PCI_DOMAIN = 50;
  private static final int CAPABILITY_MAJOR = 75;
  private static final int CAPABILITY_MINOR = 76;
  private static final int NAME_BYTES = 256;

  /** Set in the child's variables to ask for the attributes below. */
  static final String WITH_PROPERTIES = "GPUDOCTOR_PROPERTIES";

  /** Names, each with its number in CUdevice_attribute. */
  static final String PROPERTIES =
      "clockKhz 13 memoryClockKhz 36 memoryBusBits 37 l2CacheBytes 38 constantMemoryBytes 9 sharedMemoryPerBlockBytes 8"
          + " sharedMemoryPerMultiprocessorBytes 81 registersPerBlock 12 warpSize 10 threadsPerBlock 1 threadsPerMultiprocessor 39"
          + " copyEngines 40 ecc 32 integrated 18 kernelTimeLimit 17 managedMemory 83 computeMode 20";

  private static final PrintStream OUT =
      new PrintStream(new FileOutputStream(FileDescriptor.out), true, UTF_8);

  private final NativeLibrary driver;
  private final Memory result = new Memory(NAME_BYTES);

  private DriverChild(NativeLibrary driver) {
    this.driver = driver;
  }

  /** An argument names a library to load in place of the driver. */
  public static void main(String[] args) throws IOException {
    // Loads JNA's own native part, whose failure must not pass for the driver's.
    new Memory(1).close();
    try {
      new DriverChild(NativeLibrary.getInstance(args.length == 0 ? DRIVER : args[0])).ask();
    } catch (UnsatisfiedLinkError e) {
      String[] lines = String.valueOf(e.getMessage()).split("\n");
      print("loadError", lines[Math.min(1, lines.length - 1)]);
    }
    print("done", "yes");
    OUT.close();
    System.err.close();
  }

  private void ask() throws IOException {
    print("loaded", "yes");
    printLoadedFile();
    int code = driver.getFunction("cuInit").invokeInt(new Object[] {0});
    print("result", code);
    if (code != 0) {
      printClosedNode();
    }
    if (call("cuDriverGetVersion", result) && result.getInt(0) > 0) {
      print("cuda", result.getInt(0) / 1000 + "." + result.getInt(0) % 1000 / 10);
    }
    int count = code == 0 && call("cuDeviceGetCount", result) ? result.getInt(0) : 0;
    for (int i = 0; i < count; i++) {
      describe(i + ".", call("cuDeviceGet", result, i) ? result.getInt(0) : i);
    }
  }

  private void describe(String key, int device) {
    print(
        key + "name",
        call("cuDeviceGetName", result, NAME_BYTES - 1, device) ? result.getString(0) : "");
    int major = attribute(CAPABILITY_MAJOR, device);
    if (major > 0) {
      print(key + "capability", major + "." + attribute(CAPABILITY_MINOR, device));
    }
    int multiprocessors = attribute(MULTIPROCESSOR_COUNT, device);
    if (multiprocessors > 0) {
      print(key + "multiprocessors", multiprocessors);
    }
    if (System.getenv(WITH_PROPERTIES) != null) {
      printProperties(key, device);
    }
    HexFormat hex = HexFormat.of();
    print(
        key + "bus",
        hex.toHexDigits((short) attribute(PCI_DOMAIN, device))
            + ":"
            + hex.toHexDigits((byte) attribute(PCI_BUS, device))
            + ":"
            + hex.toHexDigits((byte) attribute(PCI_DEVICE, device))
            + ".0");
    if (call("cuDeviceTotalMem_v2", result, device)) {
      print(key + "memory", (int) (result.getLong(0) >> 20));
    }
    if (call("cuDeviceGetUuid", result, device)) {
      StringBuilder uuid = new StringBuilder(hex.formatHex(result.getByteArray(0, 16)));
      print(
          key + "uuid",
          "GPU-" + uuid.insert(20, '-').insert(16, '-').insert(12, '-').insert(8, '-'));
    }
  }

  private void printProperties(String key, int device) {
    String[] words = PROPERTIES.split(" ");
    for (int i = 0; i < words.length; i += 2) {
      if (call("cuDeviceGetAttribute", result, Integer.parseInt(words[i + 1]), device)) {
        print(key + words[i], result.getInt(0));
      }
    }
  }

  private static void printClosedNode() throws IOException {
    for (String name : List.of("/dev/nvidiactl", "/dev/nvidia-uvm", "/dev/nvidia0", "/dev/nvmap")) {
      Path node = Path.of(name);
      if (Files.exists(node) && !(Files.isReadable(node) && Files.isWritable(node))) {
        print("closedNode", name);
        print("closedGroup", Files.getAttribute(node, "posix:group"));
        return;
      }
    }
  }

  private int attribute(int attribute, int device) {
    return call("cuDeviceGetAttribute", result, attribute, device) ? result.getInt(0) : 0;
  }

  /** False also where an old driver lacks the function. */
  private boolean call(String function, Object... arguments) {
    result.clear();
    try {
      return driver.getFunction(function).invokeInt(arguments) == 0;
    } catch (UnsatisfiedLinkError e) {
      return false;
    }
  }

  /** The mapping that holds cuInit names the file, whatever it is called. */
  private void printLoadedFile() throws IOException {
    Path maps = Path.of("/proc/self/maps");
    if (!Files.isReadable(maps)) {
      return;
    }
    long address = com.sun.jna.Pointer.nativeValue(driver.getFunction("cuInit"));
    for (String line :
        new String(Files.readAllBytes(maps), StandardCharsets.ISO_8859_1).split("\n")) {
      int dash = line.indexOf('-');
      if (line.indexOf('/') > 0
          && Long.parseUnsignedLong(line, 0, dash, 16) <= address
          && address < Long.parseUnsignedLong(line, dash + 1, line.indexOf(' '), 16)) {
        // A file's name is passed on byte for byte.
        OUT.write(
            ("library=" + line.substring(line.indexOf('/')) + "\n")
                .getBytes(StandardCharsets.ISO_8859_1));
      }
    }
  }

  private static void print(String key, Object value) {
    OUT.println(key + "=" + value);
  }
}
