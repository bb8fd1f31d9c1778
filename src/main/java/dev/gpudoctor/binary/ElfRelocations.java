package dev.gpudoctor.binary;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.BitSet;

/** Which symbols the loader looks up, and when. One that no relocation names is never looked up. */
public final class ElfRelocations {
  private static final int PLT_SIZE = 2;
  private static final int RELA = 7;
  private static final int RELA_SIZE = 8;
  private static final int JUMP_TABLE = 23;
  private static final int FLAGS = 30;
  private static final int RELATIVE_COUNT = 0x6ffffff9;
  private static final int ENTRY_SIZE = 24;
  private static final int WINDOW = 1 << 12;
  private static final int BIND_NOW = 8;
  private static final int NOW = 1;

  private final Bytes bytes;
  private final BitSet atLoad = new BitSet();
  private final BitSet atCall = new BitSet();
  private final boolean unknown;

  ElfRelocations(Bytes bytes, ElfDynamic dynamic) throws IOException {
    this.bytes = bytes;
    // The relative ones come first, are by far the most, and name no symbol.
    long skipped = dynamic.value(RELATIVE_COUNT) * ENTRY_SIZE;
    long plain = dynamic.value(RELA_SIZE) == 0 ? -1 : dynamic.table(RELA);
    long jumps = dynamic.value(PLT_SIZE) == 0 ? -1 : dynamic.table(JUMP_TABLE);
    unknown = plain < 0 && jumps < 0;
    if (plain >= 0) {
      scan(plain + skipped, dynamic.value(RELA_SIZE) - skipped, atLoad);
    }
    if (jumps >= 0) {
      scan(
          jumps,
          dynamic.value(PLT_SIZE),
          (dynamic.value(FLAGS) & BIND_NOW) != 0 || (dynamic.flags() & NOW) != 0 ? atLoad : atCall);
    }
  }

  private void scan(long start, long size, BitSet symbols) throws IOException {
    for (long done = 0; done + ENTRY_SIZE <= size; done += (long) WINDOW * ENTRY_SIZE) {
      ByteBuffer entries =
          bytes.buffer(start + done, (int) Math.min(size - done, WINDOW * ENTRY_SIZE));
      for (int at = 0; at + ENTRY_SIZE <= entries.limit(); at += ENTRY_SIZE) {
        symbols.set(
            Bytes.capped(entries.getInt(at + 12), ElfHashTable.MAX_SYMBOLS, "symbol index"));
      }
    }
  }

  public boolean isUsed(int symbol) {
    return unknown || atLoad.get(symbol) || atCall.get(symbol);
  }

  /** Whether the loader may wait for its first call. */
  public boolean isLazy(int symbol) {
    return !unknown && !atLoad.get(symbol);
  }
}
