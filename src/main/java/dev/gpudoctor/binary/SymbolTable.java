package dev.gpudoctor.binary;

import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * What an ELF file offers and asks for, by the 32-bit hashes of the names. A framework has tens of
 * thousands of imports, and this spares reading the names of its hundreds of thousands of exports.
 */
public final class SymbolTable {
  private static final int HIDDEN = ElfVersions.HIDDEN;
  private static final int FIRST_LATER_VERSION = 3;

  private final int[] buckets;
  private final int[] chains;
  private final int firstExport;
  private final short[] versionIndices;
  private final @Nullable String[] versions;
  private final @Nullable String[] files;
  private final int[] imports;
  private final int[] importHashes;

  /** For a table that was put in the GNU order here: the symbol behind each word of a chain. */
  private final int @Nullable [] order;

  SymbolTable(ElfSymbols symbols) throws IOException {
    ElfHashTable hashTable = symbols.hashTable;
    int count = symbols.count();
    versionIndices = symbols.versionIndices(count);
    versions = symbols.versions.namesByIndex();
    files = symbols.versions.filesByIndex();
    int unhashed = hashTable.isGnu() ? Math.min(count, hashTable.firstHashed()) : count;
    imports = symbols.indices(hashTable.symbolCount() == 0 ? count : unhashed, false);
    importHashes = symbols.hashes(imports);
    if (hashTable.isGnu()) {
      firstExport = unhashed;
      buckets = hashTable.buckets();
      chains = hashTable.chains(hashTable.symbolCount() == 0 ? unhashed : count);
      order = null;
      return;
    }
    int[] exports = symbols.indices(count, true);
    int[] hashes = symbols.hashes(exports);
    firstExport = 1;
    buckets = new int[exports.length + 1];
    chains = new int[exports.length];
    order = new int[exports.length];
    long[] sorted = new long[exports.length];
    for (int i = 0; i < sorted.length; i++) {
      sorted[i] = (long) bucketOf(hashes[i]) << 32 | i;
    }
    Arrays.sort(sorted);
    for (int i = sorted.length - 1; i >= 0; i--) {
      int bucket = (int) (sorted[i] >>> 32);
      chains[i] = (hashes[(int) sorted[i]] & ~1) | (buckets[bucket] == 0 ? 1 : 0);
      order[i] = exports[(int) sorted[i]];
      buckets[bucket] = i + firstExport;
    }
  }

  private int bucketOf(int hash) {
    return (int) ((hash & 0xffffffffL) % buckets.length);
  }

  /** The number of its strong imports, which are numbered from 0. */
  public int importCount() {
    return imports.length;
  }

  /** The import's place in the file's own table. */
  public int symbolOf(int number) {
    return imports[number];
  }

  /** The library that a versioned import names; null for one without a version. */
  public @Nullable String fileOf(int number) {
    int index = versionIndex(imports[number]) & ~HIDDEN;
    return index < files.length ? files[index] : null;
  }

  /** Whether the loader would bind that import of the other file here. */
  public boolean serves(SymbolTable importer, int number) {
    int hash = importer.importHashes[number];
    int first = buckets.length == 0 ? 0 : buckets[bucketOf(hash)];
    for (int at = first - firstExport; first != 0 && at >= 0 && at < chains.length; at++) {
      if ((chains[at] | 1) == (hash | 1)
          && fits(
              order == null ? at + firstExport : order[at],
              importer.versionOf(importer.imports[number]))) {
        return true;
      }
      if ((chains[at] & 1) != 0) {
        break;
      }
    }
    return false;
  }

  /** As in glibc: no version on either side fits any that is not a hidden later one. */
  private boolean fits(int symbol, @Nullable String wanted) {
    int index = versionIndex(symbol);
    String defined = versionOf(symbol);
    if (wanted != null && defined != null) {
      return wanted.equals(defined);
    }
    return (index & HIDDEN) == 0 || (wanted == null && (index & ~HIDDEN) < FIRST_LATER_VERSION);
  }

  private @Nullable String versionOf(int symbol) {
    int index = versionIndex(symbol) & ~HIDDEN;
    return index < versions.length ? versions[index] : null;
  }

  private int versionIndex(int symbol) {
    return symbol < versionIndices.length ? versionIndices[symbol] & 0xffff : 0;
  }
}
