package dev.gpudoctor.binary;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** The GNU or else SysV hash table, which finds a symbol without reading the others' names. */
final class ElfHashTable {
  static final int MAX_SYMBOLS = 1 << 23;
  private static final int MAX_CHAIN = 1 << 14;

  private final Bytes bytes;
  private final boolean gnu;
  private final long header;
  private final int bucketCount;
  private final long buckets;

  /** Where the chain word of symbol 0 is, or would be: a GNU table omits the first ones. */
  private final long chains;

  ElfHashTable(Bytes bytes, ElfDynamic dynamic) throws IOException {
    this.bytes = bytes;
    gnu = dynamic.table(ElfDynamic.GNU_HASH) >= 0;
    header = dynamic.table(gnu ? ElfDynamic.GNU_HASH : ElfDynamic.HASH);
    bucketCount = header < 0 ? 0 : Bytes.capped(bytes.u32(header), MAX_SYMBOLS, "bucket count");
    buckets = gnu ? header + 16 + 8 * bytes.u32(header + 8) : header + 8;
    chains = buckets + 4L * bucketCount - (gnu ? 4 * bytes.u32(header + 4) : 0);
  }

  /** The indices of the symbols that may have this name. */
  List<Long> candidates(String name) throws IOException {
    List<Long> found = new ArrayList<>();
    if (bucketCount == 0) {
      return found;
    }
    int hash = gnu ? gnuHash(name) : sysvHash(name);
    long index = bucket(Integer.remainderUnsigned(hash, bucketCount));
    for (int step = 0; index != 0; step++) {
      if (!gnu || (chain(index) | 1) == (hash | 1)) {
        found.add(index);
      }
      index = next(index, step);
    }
    return found;
  }

  /** Zero where the table does not tell: a GNU table of a file that exports nothing. */
  long symbolCount() throws IOException {
    if (!gnu) {
      return header < 0 ? 0 : bytes.u32(header + 4);
    }
    // Symbols are sorted by bucket, so the last chain ends with the last symbol.
    long index = 0;
    for (int i = bucketCount - 1; index == 0 && i >= 0; i--) {
      index = bucket(i);
    }
    long count = 0;
    for (int step = 0; index != 0; step++) {
      count = index + 1;
      index = next(index, step);
    }
    return count;
  }

  boolean isGnu() {
    return gnu;
  }

  /** A GNU table leaves out the symbols before this one, which are the imports. */
  int firstHashed() throws IOException {
    return Bytes.capped(bytes.u32(header + 4), MAX_SYMBOLS, "number of symbols");
  }

  int[] buckets() throws IOException {
    return words(buckets, bucketCount);
  }

  int[] chains(int symbolCount) throws IOException {
    return words(chains + 4L * firstHashed(), Math.max(0, symbolCount - firstHashed()));
  }

  private int[] words(long offset, int count) throws IOException {
    if (count == 0) {
      return new int[0];
    }
    java.nio.IntBuffer read = bytes.buffer(offset, 4 * count).asIntBuffer();
    int[] words = new int[count];
    read.get(words);
    return words;
  }

  private long next(long index, int step) throws IOException {
    Bytes.capped(step, MAX_CHAIN, "hash chain length");
    int word = chain(index);
    if (gnu) {
      return (word & 1) == 0 ? index + 1 : 0;
    }
    return Integer.toUnsignedLong(word);
  }

  private long bucket(int number) throws IOException {
    return bytes.u32(buckets + 4L * number);
  }

  private int chain(long index) throws IOException {
    return bytes.i32(chains + 4 * index);
  }

  private static int gnuHash(String name) {
    int hash = 5381;
    for (byte b : name.getBytes(UTF_8)) {
      hash = hash * 33 + (b & 0xff);
    }
    return hash;
  }

  private static int sysvHash(String name) {
    int hash = 0;
    for (byte b : name.getBytes(UTF_8)) {
      hash = (hash << 4) + (b & 0xff);
      hash = (hash ^ ((hash >>> 24) & 0xf0)) & 0x0fffffff;
    }
    return hash;
  }
}
