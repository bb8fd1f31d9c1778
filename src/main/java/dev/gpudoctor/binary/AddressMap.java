package dev.gpudoctor.binary;

import static dev.gpudoctor.binary.MalformedBinaryException.corrupt;

import java.util.ArrayList;
import java.util.List;

/** Where in the file each address of the loaded image comes from. */
final class AddressMap {
  private record Region(long address, long offset, long size) {}

  private final List<Region> regions = new ArrayList<>();

  void add(long address, long offset, long size) {
    regions.add(new Region(address, offset, size));
  }

  /** Negative where no byte of the file is loaded there. */
  long find(long address) {
    for (Region region : regions) {
      long inside = address - region.address;
      if (inside >= 0 && inside < region.size) {
        return region.offset + inside;
      }
    }
    return -1;
  }

  long offsetOf(long address) throws MalformedBinaryException {
    long offset = find(address);
    if (offset < 0) {
      throw corrupt("nothing is loaded at 0x" + Long.toHexString(address));
    }
    return offset;
  }
}
