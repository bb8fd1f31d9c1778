package dev.gpudoctor.binary;

import dev.gpudoctor.binary.MalformedBinaryException.Kind;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** Reads {@code /etc/ld.so.cache} in the new, old and combined formats of ldconfig. */
public final class LdSoCache {
  private static final String OLD_MAGIC = "ld.so-1.7.0";
  private static final String NEW_MAGIC = "glibc-ld.so.cache1.1";
  private static final int OLD_HEADER_SIZE = 16;
  private static final int OLD_ENTRY_SIZE = 12;
  private static final int NEW_HEADER_SIZE = 48;
  private static final int NEW_ENTRY_SIZE = 24;
  private static final int MAX_ENTRIES = 1 << 17;

  /** With {@code hwcaps}, the loader takes the entry only on some processors. */
  public record Entry(String name, String path, int flags, boolean hwcaps) {
    private static final int I386 = 3;
    private static final int PPC64 = 21;

    /** Whether the loader of such a process considers this entry. */
    public boolean fits(int elfMachine, int bits) {
      return switch (elfMachine) {
        case ElfFile.X86_64 -> flags == (bits == 64 ? 0x303 : 0x803);
        case ElfFile.AARCH64 -> bits == 64 && flags == 0xa03;
        case PPC64 -> flags == 0x503;
        case I386 -> flags == 1 || flags == 3;
        default -> false;
      };
    }
  }

  private LdSoCache() {}

  /** In file order, which is the loader's order of preference among entries of one name. */
  public static List<Entry> read(ByteSource source, Predicate<String> keepName) throws IOException {
    Bytes bytes = new Bytes(source, OLD_HEADER_SIZE);
    long header = 0;
    if (bytes.matches(0, OLD_MAGIC)) {
      long count = bytes.u32(12);
      long end = OLD_HEADER_SIZE + count * OLD_ENTRY_SIZE;
      header = (end + 7) & ~7L;
      if (!bytes.matches(header, NEW_MAGIC)) {
        return entries(bytes, OLD_HEADER_SIZE, count, OLD_ENTRY_SIZE, end, keepName);
      }
    } else if (!bytes.matches(0, NEW_MAGIC)) {
      throw new MalformedBinaryException(Kind.WRONG_FORMAT, "not a loader cache");
    }
    bytes.require(header, NEW_HEADER_SIZE, "header");
    long count = bytes.u32(header + 20);
    return entries(bytes, header + NEW_HEADER_SIZE, count, NEW_ENTRY_SIZE, header, keepName);
  }

  private static List<Entry> entries(
      Bytes bytes, long table, long count, int entrySize, long strings, Predicate<String> keepName)
      throws IOException {
    long size = (long) Bytes.capped(count, MAX_ENTRIES, "number of entries") * entrySize;
    bytes.require(table, size, "entries");
    List<Entry> kept = new ArrayList<>();
    for (long at = table; at < table + size; at += entrySize) {
      String name = bytes.string(strings + bytes.u32(at + 4));
      if (keepName.test(name)) {
        String path = bytes.string(strings + bytes.u32(at + 8));
        boolean hwcaps = entrySize == NEW_ENTRY_SIZE && bytes.i64(at + 16) != 0;
        kept.add(new Entry(name, path, bytes.i32(at), hwcaps));
      }
    }
    return kept;
  }
}
