package dev.gpudoctor.probe.libraries;

import static java.util.Objects.requireNonNull;

import dev.gpudoctor.binary.ByteSource;
import dev.gpudoctor.binary.ElfFile;
import dev.gpudoctor.binary.Fatbin;
import dev.gpudoctor.binary.MalformedBinaryException;
import dev.gpudoctor.binary.NvidiaLibrary;
import dev.gpudoctor.binary.PeFile;
import dev.gpudoctor.host.Host;
import dev.gpudoctor.matrix.LibraryCatalog;
import dev.gpudoctor.model.Binary;
import dev.gpudoctor.model.Fact;
import dev.gpudoctor.model.GpuCode;
import dev.gpudoctor.model.TargetPath;
import dev.gpudoctor.probe.windows.WindowsPlaces;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;

/**
 * A binary as read, with the linking details that are compared and then dropped: one cuDNN library
 * exports megabytes of names.
 *
 * @param nodes the version nodes that it defines
 * @param neededNodes by dependency
 * @param imports by dependency, for NVIDIA's libraries only
 */
record LibraryFile(
    Binary binary,
    List<String> nodes,
    Map<String, List<String>> neededNodes,
    Map<String, List<ElfFile.Import>> imports) {
  private static final Map<String, Integer> ELF_MACHINES =
      Map.of("x86_64", 62, "aarch64", 183, "ppc64le", 21);

  private static final int MAX_FRONT_BYTES = 1 << 20;

  /** What a file is read for. */
  enum Role {
    LIBRARY,
    PROGRAM,
    GPU_CODE
  }

  static int elfMachine(Host host) {
    return ELF_MACHINES.getOrDefault(host.architecture(), 0);
  }

  static LibraryFile defective(Binary.Defect defect) {
    return new LibraryFile(Binary.defective(defect), List.of(), Map.of(), Map.of());
  }

  static LibraryFile read(Host host, LibraryCatalog catalog, TargetPath path, Role role) {
    Fact<LibraryFile> file = host.read(path, source -> parse(host, source, catalog, path, role));
    if (file.isAbsent()) {
      return defective(host.exists(path) ? Binary.Defect.INVALID : Binary.Defect.DANGLING);
    }
    return file.orElse(
        defective(
            Fact.DENIED.equals(file.unavailable()) ? Binary.Defect.DENIED : Binary.Defect.UNREAD));
  }

  private static LibraryFile parse(
      Host host, ByteSource source, LibraryCatalog catalog, TargetPath path, Role role)
      throws IOException {
    String name = path.name();
    try {
      if (host.isWindows()) {
        boolean inSystem = path.parent().equals(WindowsPlaces.systemFolders(host).get(0));
        return DllFile.describe(source, host.architecture(), catalog, name, inSystem);
      }
      ElfFile elf = ElfFile.read(source);
      if (elf.bits() != 64 || elf.machine() != elfMachine(host)) {
        return defective(Binary.Defect.FOREIGN);
      }
      return role != Role.PROGRAM && !elf.isSharedObject()
          ? defective(Binary.Defect.INVALID)
          : describe(source, elf, catalog, name, role);
    } catch (MalformedBinaryException e) {
      return defective(
          switch (e.kind()) {
            case EMPTY -> Binary.Defect.EMPTY;
            case TRUNCATED -> Binary.Defect.TRUNCATED;
            case TOO_SHORT, WRONG_FORMAT, CORRUPT -> Binary.Defect.INVALID;
          });
    }
  }

  private static LibraryFile describe(
      ByteSource source, ElfFile elf, LibraryCatalog catalog, String name, Role role)
      throws IOException {
    NvidiaLibrary.Identity identity =
        catalog.ofFile(name) == null
            ? new NvidiaLibrary.Identity(null, null, false)
            : NvidiaLibrary.identify(elf, Objects.requireNonNullElse(elf.soname(), name));
    Fatbin.Code code = role == Role.GPU_CODE ? Fatbin.read(elf) : null;
    Map<String, List<String>> neededNodes = elf.versionNeeds();
    // cuDNN's parts share thousands of private symbols; their versions are compared instead.
    Predicate<String> compared =
        needed -> catalog.ofFile(needed) != null && !needed.startsWith("libcudnn_");
    Map<String, List<ElfFile.Import>> imports = new HashMap<>();
    if (neededNodes.keySet().stream().anyMatch(compared)) {
      for (ElfFile.Import symbol : elf.imports(compared)) {
        imports
            .computeIfAbsent(requireNonNull(symbol.file()), unused -> new ArrayList<>())
            .add(symbol);
      }
    }
    Binary binary =
        new Binary(
            null,
            elf.soname(),
            elf.needed(),
            elf.rpath(),
            elf.runpath(),
            elf.noDefaultLib(),
            identity.version(),
            identity.cuda(),
            identity.stub(),
            name.startsWith("libcudnn.") && mentions(source, "libcudnn_"),
            code == null ? null : new GpuCode(code.sass(), code.ptx()),
            Map.of(),
            List.of());
    return new LibraryFile(binary, elf.versionDefinitions(), neededNodes, imports);
  }

  /** Whether a file of the size of cuDNN's front library holds this text. */
  static boolean mentions(ByteSource source, String text) throws IOException {
    return source.size() <= MAX_FRONT_BYTES
        && StandardCharsets.ISO_8859_1
            .decode(source.read(0, (int) source.size()))
            .toString()
            .contains(text);
  }

  /** The dependencies whose candidates are compared with what this file needs. */
  Set<String> compared() {
    return neededNodes.isEmpty() ? imports.keySet() : neededNodes.keySet();
  }

  /** What this file needs from its dependency of that name, and the candidate lacks. */
  List<String> lackedBy(Host host, String name, TargetPath path, LibraryFile candidate, int limit) {
    // The loader only warns about a library that has no version nodes at all.
    if (!candidate.nodes.isEmpty()) {
      List<String> missing = new ArrayList<>(neededNodes.getOrDefault(name, List.of()));
      missing.removeAll(candidate.nodes);
      if (!missing.isEmpty()) {
        return missing.stream().limit(limit).map(node -> "version " + node).toList();
      }
    }
    List<ElfFile.Import> symbols = imports.getOrDefault(name, List.of());
    return symbols.isEmpty()
        ? List.of()
        : host.read(
                path,
                source ->
                    path.isWindows()
                        ? DllFile.notExported(PeFile.read(source), symbols, limit)
                        : notExported(ElfFile.read(source), symbols, limit))
            .orElse(List.of());
  }

  private static List<String> notExported(ElfFile elf, List<ElfFile.Import> symbols, int limit)
      throws IOException {
    List<String> missing = new ArrayList<>();
    for (ElfFile.Import symbol : symbols) {
      if (missing.size() < limit && !elf.exports(symbol.name(), symbol.version())) {
        missing.add(symbol.name());
      }
    }
    return missing;
  }
}
