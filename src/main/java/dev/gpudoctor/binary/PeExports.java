package dev.gpudoctor.binary;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The export directory, whose sorted names are searched by halving, as the loader does. */
final class PeExports extends Image {
  private static final int AMD64 = 0x8664;
  private static final int ARM64 = 0xaa64;
  private static final int FUNCTION_ENTRY = 12;

  private final PeHeaders headers;
  private final long directory;

  PeExports(PeHeaders headers) throws IOException {
    super(headers.bytes, headers.addresses, processor(headers.machine));
    this.headers = headers;
    directory = headers.table(PeHeaders.EXPORTS);
  }

  private static Processor processor(int machine) {
    return switch (machine) {
      case AMD64 -> Processor.X86_64;
      case ARM64 -> Processor.AARCH64;
      default -> Processor.OTHER;
    };
  }

  @Nullable String ownName() throws IOException {
    boolean named = directory >= 0 && bytes.u32(directory + 12) != 0;
    return named ? bytes.string(headers.follow(directory + 12)) : null;
  }

  @Override
  @Nullable Symbol find(String name) throws IOException {
    long low = 0;
    long high = directory < 0 ? 0 : bytes.u32(directory + 24);
    while (low < high) {
      long middle = (low + high) / 2;
      long names = headers.follow(directory + 32);
      int order = name.compareTo(bytes.string(headers.follow(names + 4 * middle)));
      if (order == 0) {
        int ordinal = bytes.u16(headers.follow(directory + 36) + 2 * middle);
        return symbolAt(bytes.u32(headers.follow(directory + 28) + 4L * ordinal));
      } else if (order < 0) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return null;
  }

  private Symbol symbolAt(long address) throws IOException {
    long inDirectory = address - headers.address(PeHeaders.EXPORTS);
    if (inDirectory >= 0 && inDirectory < headers.size(PeHeaders.EXPORTS)) {
      // Forwarded to another DLL: exported, with neither code nor data here.
      return new Symbol(-1, 0, false);
    }
    boolean function = headers.code.find(address) >= 0;
    return new Symbol(address, function ? functionSize(address) : 0, function);
  }

  /** From the unwind table, which omits functions that call nothing. */
  private long functionSize(long address) throws IOException {
    long low = 0;
    long high =
        processor == Processor.X86_64 ? headers.size(PeHeaders.FUNCTIONS) / FUNCTION_ENTRY : 0;
    while (low < high) {
      long middle = (low + high) / 2;
      long entry = headers.table(PeHeaders.FUNCTIONS) + middle * FUNCTION_ENTRY;
      long start = bytes.u32(entry);
      if (start == address) {
        return bytes.u32(entry + 4) - start;
      } else if (start > address) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return 0;
  }
}
