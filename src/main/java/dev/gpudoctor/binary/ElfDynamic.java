package dev.gpudoctor.binary;

import static dev.gpudoctor.binary.MalformedBinaryException.corrupt;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The dynamic segment: all that the loader knows of a file. It needs no section headers. */
final class ElfDynamic {
  static final int NEEDED = 1;
  static final int HASH = 4;
  static final int STRTAB = 5;
  static final int SYMTAB = 6;
  static final int SONAME = 14;
  static final int RPATH = 15;
  static final int RUNPATH = 29;
  static final int GNU_HASH = 0x6ffffef5;
  static final int VERSYM = 0x6ffffff0;
  static final int FLAGS_1 = 0x6ffffffb;
  static final int VERDEF = 0x6ffffffc;
  static final int VERNEED = 0x6ffffffe;

  private static final int ENTRY_SIZE = 16;
  private static final int MAX_ENTRIES = 2048;

  private final Bytes bytes;
  private final AddressMap addresses;
  private final Map<Long, Long> values = new HashMap<>();
  private final List<Long> needed = new ArrayList<>();
  private final long strings;

  /** A size of zero stands for a file with no dynamic segment. */
  ElfDynamic(Bytes bytes, AddressMap addresses, long address, long size) throws IOException {
    this.bytes = bytes;
    this.addresses = addresses;
    long start = size == 0 ? 0 : addresses.offsetOf(address);
    for (int i = 0; i < size / ENTRY_SIZE; i++) {
      long entry = start + (long) Bytes.capped(i, MAX_ENTRIES, "dynamic entries") * ENTRY_SIZE;
      long tag = bytes.i64(entry);
      if (tag == 0) {
        break;
      } else if (tag == NEEDED) {
        needed.add(bytes.i64(entry + 8));
      } else {
        values.put(tag, bytes.i64(entry + 8));
      }
    }
    strings = table(STRTAB);
  }

  long flags() {
    return values.getOrDefault((long) FLAGS_1, 0L);
  }

  /** The file offset of the table that the tag points to; negative where there is none. */
  long table(long tag) throws IOException {
    Long address = values.get(tag);
    return address == null ? -1 : addresses.offsetOf(address);
  }

  @Nullable String text(long tag) throws IOException {
    Long index = values.get(tag);
    return index == null ? null : string(index);
  }

  List<String> needed() throws IOException {
    List<String> names = new ArrayList<>();
    for (long index : needed) {
      names.add(string(index));
    }
    return List.copyOf(names);
  }

  String string(long index) throws IOException {
    return bytes.string(stringOffset(index));
  }

  long value(long tag) {
    return values.getOrDefault(tag, 0L);
  }

  long stringOffset(long index) throws IOException {
    if (strings < 0) {
      throw corrupt("no dynamic string table");
    }
    return strings + index;
  }
}
