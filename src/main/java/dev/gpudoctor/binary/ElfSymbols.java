package dev.gpudoctor.binary;

import dev.gpudoctor.binary.ElfFile.Import;
import dev.gpudoctor.binary.ElfSections.Section;
import dev.gpudoctor.binary.ElfVersions.Need;
import dev.gpudoctor.binary.Image.Symbol;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The dynamic symbol table. Only the names that are asked for are read. */
final class ElfSymbols {
  private static final int ENTRY_SIZE = 24;
  private static final int MAX_IMPORTS = 1 << 16;
  private static final int LOCAL = 0;
  private static final int WEAK = 2;
  private static final int OBJECT = 1;
  private static final int FUNCTION = 2;
  private static final int THREAD_LOCAL = 6;

  final ElfVersions versions;
  private final Bytes bytes;
  private final ElfDynamic dynamic;
  private final ElfHashTable hashTable;
  private final long table;
  private final long versionIndices;

  ElfSymbols(Bytes bytes, ElfDynamic dynamic) throws IOException {
    this.bytes = bytes;
    this.dynamic = dynamic;
    versions = new ElfVersions(bytes, dynamic);
    hashTable = new ElfHashTable(bytes, dynamic);
    table = dynamic.table(ElfDynamic.SYMTAB);
    versionIndices = dynamic.table(ElfDynamic.VERSYM);
  }

  @Nullable Symbol find(String name, @Nullable String version) throws IOException {
    if (table < 0) {
      return null;
    }
    for (long index : hashTable.candidates(name)) {
      long entry = table + index * ENTRY_SIZE;
      if (isDefined(entry)
          && binding(entry) != LOCAL
          && name(entry).equals(name)
          && satisfies(index, version)) {
        return new Symbol(bytes.i64(entry + 8), bytes.i64(entry + 16), type(entry) == FUNCTION);
      }
    }
    return null;
  }

  /** Filters on the version indices, two bytes a symbol, before it touches any symbol. */
  List<Import> imports(Predicate<String> fromFile) throws IOException {
    @Nullable Need[] wanted = needsByIndex(fromFile);
    List<Import> imports = new ArrayList<>();
    if (wanted.length == 0 || table < 0 || versionIndices < 0) {
      return imports;
    }
    byte[] indices = bytes.range(versionIndices, 2 * count());
    for (int at = 0; at < indices.length; at += 2) {
      int index = (indices[at] & 0xff) | (indices[at + 1] & 0x7f) << 8;
      Need need = index < wanted.length ? wanted[index] : null;
      if (need == null) {
        continue;
      }
      long entry = table + at / 2L * ENTRY_SIZE;
      if (!isDefined(entry) && binding(entry) != WEAK) {
        boolean data = type(entry) == OBJECT || type(entry) == THREAD_LOCAL;
        imports.add(new Import(name(entry), need.name(), need.file(), data));
        Bytes.capped(imports.size(), MAX_IMPORTS, "number of imports");
      }
    }
    return imports;
  }

  private @Nullable Need[] needsByIndex(Predicate<String> fromFile) {
    List<Need> passing = new ArrayList<>();
    int length = 0;
    for (Need need : versions.needs) {
      if (fromFile.test(need.file())) {
        passing.add(need);
        length = Math.max(length, need.index() + 1);
      }
    }
    @Nullable Need[] byIndex = new Need[length];
    for (Need need : passing) {
      byIndex[need.index()] = need;
    }
    return byIndex;
  }

  private int count() throws IOException {
    long count = hashTable.symbolCount();
    if (count == 0) {
      Section section = ElfSections.find(bytes, ".dynsym");
      count = section == null ? 0 : section.size() / ENTRY_SIZE;
    }
    return Bytes.capped(count, ElfHashTable.MAX_SYMBOLS, "number of symbols");
  }

  /** As in glibc, a definition without a version satisfies a reference with any. */
  private boolean satisfies(long index, @Nullable String version) throws IOException {
    if (versionIndices < 0) {
      return true;
    }
    int versionIndex = bytes.u16(versionIndices + 2 * index);
    String defined = versions.definedAs(versionIndex & ~ElfVersions.HIDDEN);
    if (version == null || defined == null) {
      return (versionIndex & ElfVersions.HIDDEN) == 0;
    }
    return version.equals(defined);
  }

  private String name(long entry) throws IOException {
    return dynamic.string(bytes.u32(entry));
  }

  private int binding(long entry) throws IOException {
    return bytes.u8(entry + 4) >> 4;
  }

  private int type(long entry) throws IOException {
    return bytes.u8(entry + 4) & 0xf;
  }

  private boolean isDefined(long entry) throws IOException {
    return bytes.u16(entry + 6) != 0;
  }
}
