package dev.gpudoctor.binary;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The GNU symbol version nodes that a file defines and needs. */
final class ElfVersions {
  /** The bit of a symbol's version index that marks a version other than the default. */
  static final int HIDDEN = 0x8000;

  private static final int BASE = 1;
  private static final int WEAK = 2;
  private static final int MAX_NODES = 2048;

  record Definition(int index, String name, boolean base) {}

  record Need(int index, String file, String name, boolean weak) {}

  final List<Definition> definitions = new ArrayList<>();
  final List<Need> needs = new ArrayList<>();
  private final Bytes bytes;

  ElfVersions(Bytes bytes, ElfDynamic dynamic) throws IOException {
    this.bytes = bytes;
    for (long at = dynamic.table(ElfDynamic.VERDEF); at >= 0; at = next(at, 16)) {
      String name = dynamic.string(bytes.u32(at + bytes.u32(at + 12)));
      definitions.add(new Definition(index(at + 4), name, (bytes.u16(at + 2) & BASE) != 0));
    }
    for (long at = dynamic.table(ElfDynamic.VERNEED); at >= 0; at = next(at, 12)) {
      String file = dynamic.string(bytes.u32(at + 4));
      for (long node = at + bytes.u32(at + 8); node >= 0; node = next(node, 12)) {
        String name = dynamic.string(bytes.u32(node + 8));
        needs.add(new Need(index(node + 6), file, name, (bytes.u16(node + 4) & WEAK) != 0));
      }
    }
  }

  /** Null for a symbol without a version; the base node names the file and is no version. */
  @Nullable String definedAs(int index) {
    for (Definition definition : definitions) {
      if (definition.index == index && !definition.base) {
        return definition.name;
      }
    }
    return null;
  }

  /** The node behind each version index, defined or needed. */
  @Nullable String[] namesByIndex() {
    @Nullable String[] names = new String[indexCount()];
    for (Definition definition : definitions) {
      names[definition.index] = definition.base ? null : definition.name;
    }
    for (Need need : needs) {
      names[need.index] = need.name;
    }
    return names;
  }

  @Nullable String[] filesByIndex() {
    @Nullable String[] files = new String[indexCount()];
    for (Need need : needs) {
      files[need.index] = need.file;
    }
    return files;
  }

  private int indexCount() {
    int last = 0;
    for (Definition definition : definitions) {
      last = Math.max(last, definition.index);
    }
    for (Need need : needs) {
      last = Math.max(last, need.index);
    }
    return last + 1;
  }

  private int index(long offset) throws IOException {
    return bytes.u16(offset) & ~HIDDEN;
  }

  /** Follows the links, not the counts, as glibc does. */
  private long next(long entry, int linkField) throws IOException {
    Bytes.capped((long) definitions.size() + needs.size(), MAX_NODES, "number of version nodes");
    long step = bytes.u32(entry + linkField);
    return step == 0 ? -1 : entry + step;
  }
}
