package dev.gpudoctor.binary;

import static dev.gpudoctor.binary.MalformedBinaryException.corrupt;

import dev.gpudoctor.binary.Image.Processor;
import dev.gpudoctor.binary.MalformedBinaryException.Kind;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * An ELF file as the glibc loader sees it. Methods that declare {@link IOException} read on demand
 * and need the source still open. Not safe for use by several threads at once.
 *
 * <p>Of a 32-bit or big-endian file only the header is read, since the loader skips it on that.
 */
public final class ElfFile {
  static final int X86_64 = 62;
  static final int AARCH64 = 183;

  private static final int HEADER_SIZE = 64;
  private static final int SEGMENT_SIZE = 56;
  private static final int ET_DYN = 3;
  private static final int PT_LOAD = 1;
  private static final int PT_DYNAMIC = 2;
  private static final int PT_INTERP = 3;
  private static final int PT_GNU_STACK = 0x6474e551;
  private static final long DF_1_NODEFLIB = 0x800;
  private static final long DF_1_PIE = 0x8000000;

  private final Bytes bytes;
  private final AddressMap addresses = new AddressMap();
  private final int bits;
  private final int type;
  private final int machine;
  private final ElfDynamic dynamic;
  private final List<String> needed;
  private final @Nullable String soname;
  private final @Nullable String rpath;
  private final @Nullable String runpath;
  private @Nullable String interpreter;
  private @Nullable Boolean executableStack;
  private @Nullable ElfSymbols symbols;

  public static ElfFile read(ByteSource source) throws IOException {
    return new ElfFile(new Bytes(source, HEADER_SIZE));
  }

  private ElfFile(Bytes bytes) throws IOException {
    this.bytes = bytes;
    if (!bytes.matches(0, "\177ELF")) {
      throw new MalformedBinaryException(Kind.WRONG_FORMAT, "not an ELF file");
    }
    int elfClass = bytes.u8(4);
    int byteOrder = bytes.u8(5);
    if (elfClass < 1 || elfClass > 2 || byteOrder < 1 || byteOrder > 2) {
      throw corrupt("unknown ELF class or byte order");
    }
    boolean bigEndian = byteOrder == 2;
    bits = 32 * elfClass;
    type = headerField(16, bigEndian);
    machine = headerField(18, bigEndian);
    dynamic = readSegments(bits == 32 || bigEndian ? 0 : bytes.u16(56));
    needed = dynamic.needed();
    soname = dynamic.text(ElfDynamic.SONAME);
    rpath = dynamic.text(ElfDynamic.RPATH);
    runpath = dynamic.text(ElfDynamic.RUNPATH);
  }

  private int headerField(int offset, boolean bigEndian) throws IOException {
    int value = bytes.u16(offset);
    return bigEndian ? Character.reverseBytes((char) value) : value;
  }

  private ElfDynamic readSegments(int count) throws IOException {
    long table = bytes.i64(32);
    if (count > 0) {
      if (bytes.u16(54) != SEGMENT_SIZE) {
        throw corrupt("wrong program header size");
      }
      bytes.require(table, (long) count * SEGMENT_SIZE, "program headers");
    }
    long dynamicAddress = 0;
    long dynamicSize = 0;
    long interpreterOffset = -1;
    for (int i = 0; i < Bytes.capped(count, 1024, "number of segments"); i++) {
      long header = table + (long) i * SEGMENT_SIZE;
      int kind = bytes.i32(header);
      long size = bytes.i64(header + 32);
      if (kind == PT_GNU_STACK) {
        executableStack = (bytes.i32(header + 4) & 1) != 0;
      }
      if (size == 0) {
        continue;
      }
      long offset = bytes.i64(header + 8);
      long address = bytes.i64(header + 16);
      if (kind == PT_LOAD) {
        bytes.require(offset, size, "loadable segments");
        addresses.add(address, offset, size);
      } else if (kind == PT_DYNAMIC) {
        dynamicAddress = address;
        dynamicSize = size;
      } else if (kind == PT_INTERP) {
        interpreterOffset = offset;
      }
    }
    // Last, so that a file cut short is reported as that.
    interpreter = interpreterOffset < 0 ? null : bytes.string(interpreterOffset);
    return new ElfDynamic(bytes, addresses, dynamicAddress, dynamicSize);
  }

  public int bits() {
    return bits;
  }

  /** The header's {@code e_machine}. */
  public int machine() {
    return machine;
  }

  /** Whether glibc would dlopen it: it refuses position-independent executables. */
  public boolean isSharedObject() {
    return type == ET_DYN && (dynamic.flags() & DF_1_PIE) == 0;
  }

  public @Nullable String soname() {
    return soname;
  }

  public List<String> needed() {
    return needed;
  }

  /** As written: not split, and with {@code $ORIGIN} unexpanded. */
  public @Nullable String rpath() {
    return rpath;
  }

  /** As written: not split, and with {@code $ORIGIN} unexpanded. */
  public @Nullable String runpath() {
    return runpath;
  }

  public boolean noDefaultLib() {
    return (dynamic.flags() & DF_1_NODEFLIB) != 0;
  }

  public @Nullable String interpreter() {
    return interpreter;
  }

  /** Every node, the base one (the file's own name) included. */
  public List<String> versionDefinitions() throws IOException {
    List<String> names = new ArrayList<>();
    for (ElfVersions.Definition definition : symbols().versions.definitions) {
      names.add(definition.name());
    }
    return names;
  }

  /** For each file, the nodes without which the loader refuses it. */
  public Map<String, List<String>> versionNeeds() throws IOException {
    Map<String, List<String>> byFile = new LinkedHashMap<>();
    for (ElfVersions.Need need : symbols().versions.needs) {
      if (!need.weak()) {
        List<String> nodes = byFile.getOrDefault(need.file(), new ArrayList<>());
        nodes.add(need.name());
        byFile.put(need.file(), nodes);
      }
    }
    return byFile;
  }

  /** It stays usable after the source is closed. */
  public SymbolTable symbolTable() throws IOException {
    return new SymbolTable(symbols());
  }

  public String symbolName(int symbol) throws IOException {
    return symbols().nameAt(symbol);
  }

  public ElfRelocations relocations() throws IOException {
    return new ElfRelocations(bytes, dynamic);
  }

  /** On x86-64, a file that does not say otherwise is taken to need one. */
  public boolean needsExecutableStack() {
    return executableStack == null ? machine == X86_64 : executableStack;
  }

  /** Whether the loader would bind such a reference here; a null version asks for the default. */
  public boolean exports(String symbol, @Nullable String version) throws IOException {
    return symbols().find(symbol, version) != null;
  }

  /** Present where the function does nothing else. A 32-bit result is read as signed. */
  public OptionalLong constantReturnedBy(String symbol) throws IOException {
    return image().constantReturnedBy(symbol);
  }

  Image image() {
    Processor processor =
        switch (machine) {
          case X86_64 -> Processor.X86_64;
          case AARCH64 -> Processor.AARCH64;
          default -> Processor.OTHER;
        };
    return new Image(bytes, addresses, processor) {
      @Override
      @Nullable Symbol find(String name) throws IOException {
        return symbols().find(name, null);
      }
    };
  }

  private ElfSymbols symbols() throws IOException {
    if (symbols == null) {
      symbols = new ElfSymbols(bytes, dynamic);
    }
    return symbols;
  }
}
