package dev.gpudoctor.rules.library;

import static java.util.Objects.requireNonNull;

import dev.gpudoctor.analysis.loader.Copy;
import dev.gpudoctor.analysis.program.LibraryFault;
import dev.gpudoctor.snapshot.Binary;
import dev.gpudoctor.snapshot.Dlls;
import dev.gpudoctor.text.Text;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Phrases for what is wrong with a file. */
public final class LibraryWording {
  private LibraryWording() {}

  public static Text defect(Copy copy) {
    Binary.Defect defect = copy.binary().defect();
    if (defect == Binary.Defect.FOREIGN && copy.path().isWindows()) {
      return Text.of("library.defect.bits");
    }
    return defect == null
        ? Text.of("library.defect.other-major", copy.binary().soname())
        : Text.of("library.defect." + defect.name().toLowerCase(Locale.ROOT), copy.real());
  }

  /** The loader's or the framework's own words for the fault, by which users will know it. */
  static @Nullable Text symptom(LibraryFault fault) {
    if (Dlls.isDll(fault.binding().name()) && fault.kind() != LibraryFault.Kind.CUDNN_MIXED) {
      return DllRemedies.symptom(fault);
    }
    if (fault.kind() == LibraryFault.Kind.EXECUTABLE_STACK) {
      return Text.literal("cannot enable executable stack as shared object requires");
    }
    Copy culprit = fault.culprit();
    List<String> unmet = culprit == null ? List.of() : fault.binding().unmetBy(culprit);
    if (!unmet.isEmpty()) {
      String first = unmet.get(0);
      return Text.literal(
          first.startsWith("version ")
              ? "version `" + first.substring("version ".length()) + "' not found"
              : "undefined symbol: " + first);
    }
    if (culprit != null && culprit.binary().defect() == Binary.Defect.TRUNCATED) {
      return Text.literal("Bus error");
    }
    return fault.kind() == LibraryFault.Kind.CUDNN_MIXED
        ? Text.literal("CUDNN_STATUS_SUBLIBRARY_VERSION_MISMATCH")
        : null;
  }

  /** Why the culprit will not do. */
  public static Text flaw(LibraryFault fault) {
    return switch (fault.kind()) {
      case DAMAGED, OTHER_MAJOR -> defect(requireNonNull(fault.culprit()));
      case CUDNN_VERSION ->
          Text.of(
              "library.flaw.cudnn-version",
              fault.found(),
              requireNonNull(fault.program().checkedCudnn()).describe());
      case CUDNN_CUDA ->
          Text.of(
              "library.flaw.cudnn-cuda",
              requireNonNull(fault.found()).first(2),
              requireNonNull(fault.wanted()).first(2));
      case CUDNN_MIXED -> Text.of("library.flaw.cudnn-mixed", fault.found(), fault.wanted());
      case BELOW_MINIMUM -> Text.of("library.flaw.minimum", fault.found(), fault.wanted());
      case STUB -> Text.of("library.flaw.stub");
      case OLD_GLIBC -> Text.of("library.flaw.glibc");
      case EXECUTABLE_STACK -> Text.of("library.flaw.stack");
      case MISSING, LACKS_SYMBOLS ->
          Text.of(
              fault.binding().isUnresolvedItself()
                  ? "library.flaw.unresolved"
                  : "library.flaw.symbols");
    };
  }
}
