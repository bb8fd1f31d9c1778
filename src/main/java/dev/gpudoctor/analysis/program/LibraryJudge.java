package dev.gpudoctor.analysis.program;

import static java.util.Objects.requireNonNull;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.analysis.cudnn.CudnnInventory;
import dev.gpudoctor.analysis.cudnn.CudnnRange;
import dev.gpudoctor.analysis.cudnn.CudnnSet;
import dev.gpudoctor.analysis.loader.Binding;
import dev.gpudoctor.analysis.loader.Copy;
import dev.gpudoctor.analysis.program.LibraryFault.Kind;
import dev.gpudoctor.finding.Severity;
import dev.gpudoctor.matrix.LibraryCatalog;
import dev.gpudoctor.matrix.LoadStep.Need;
import dev.gpudoctor.snapshot.Binary;
import dev.gpudoctor.snapshot.TargetPath;
import dev.gpudoctor.version.Version;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Decides, for each library that a framework binds, whether the winner can do the job and which
 * copies could.
 */
public final class LibraryJudge {
  private final Analysis analysis;
  private final Program program;
  private final Build build;
  private final List<LibraryFault> faults = new ArrayList<>();

  LibraryJudge(Analysis analysis, Program program) {
    this.analysis = analysis;
    this.program = program;
    this.build = program.build();
  }

  List<LibraryFault> faults() {
    CudnnSet cudnn = program.loading().cudnn();
    boolean cudnnFaulty = cudnn != null && judgeCudnn(cudnn);
    for (Binding binding : program.loading().bindings()) {
      // The parts of a cuDNN that is wrong as a whole are not faults of their own.
      boolean covered = cudnnFaulty && binding.name().contains("cudnn_");
      if (binding.need() != Need.OPTIONAL
          && binding.unknown() == null
          && !analysis.driver().isLibrary(binding)
          && !covered) {
        judge(binding);
      }
    }
    return faults;
  }

  private void judge(Binding binding) {
    Copy winner = binding.winner();
    if (winner == null) {
      Copy broken =
          binding.others().stream()
              .filter(
                  copy -> copy.isPassedOver() && copy.binary().defect() != Binary.Defect.FOREIGN)
              .findFirst()
              .orElse(null);
      add(
          broken == null ? Kind.MISSING : Kind.DAMAGED,
          binding,
          broken,
          null,
          null,
          Severity.ERROR);
      return;
    }
    Kind kind = flaw(binding, winner);
    if (kind != null) {
      // Links between the minors of CUDA 9 and 10 are a common workaround, and mostly hold.
      boolean mostlyHolds =
          kind == Kind.OTHER_MAJOR
              && binding.unmetBy(winner).isEmpty()
              && Objects.equals(major(binding.name()), major(winner.binary().soname()));
      add(
          kind,
          binding,
          winner,
          program.versionOf(winner),
          kind == Kind.BELOW_MINIMUM ? program.minimum(binding.name()) : null,
          mostlyHolds ? Severity.WARNING : Severity.ERROR);
    }
  }

  private @Nullable Kind flaw(Binding binding, Copy copy) {
    if (!copy.isSound()) {
      return Kind.DAMAGED;
    }
    if (copy.binary().stub()) {
      return Kind.STUB;
    }
    if (analysis.matrix().libraries().ofFile(binding.name()) != null
        && isOtherMajor(binding.name(), copy)) {
      return Kind.OTHER_MAJOR;
    }
    if (binding.isStackRefused() && copy.equals(binding.winner())) {
      return Kind.EXECUTABLE_STACK;
    }
    if (!binding.unmetBy(copy).isEmpty()) {
      return binding.unmetBy(copy).stream().anyMatch(unmet -> unmet.startsWith("version GLIBC_"))
          ? Kind.OLD_GLIBC
          : Kind.LACKS_SYMBOLS;
    }
    Version minimum = program.minimum(binding.name());
    Version version = minimum == null ? null : program.versionOf(copy);
    return version != null && version.isSurelyBelow(requireNonNull(minimum))
        ? Kind.BELOW_MINIMUM
        : null;
  }

  /** Whether the file calls itself by another version than the name that leads to it. */
  public static boolean isOtherMajor(String name, Copy copy) {
    Version asked = LibraryCatalog.suffix(name);
    Version own =
        copy.binary().soname() == null ? null : LibraryCatalog.suffix(copy.binary().soname());
    return asked != null && own != null && !asked.isIn(own) && !own.isIn(asked);
  }

  private static @Nullable Version major(@Nullable String name) {
    Version suffix = name == null ? null : LibraryCatalog.suffix(name);
    return suffix == null ? null : suffix.first(1);
  }

  private boolean judgeCudnn(CudnnSet cudnn) {
    Copy speaker = requireNonNull(cudnn.answering().winner());
    if (!speaker.isSound() || cudnn.answering().unknown() != null) {
      return false;
    }
    // Where the front library brought its own part along, the search for the front one went wrong.
    boolean together = requireNonNull(cudnn.front().winner()).folder().equals(speaker.folder());
    Binding blamed = together ? cudnn.front() : cudnn.answering();
    if (!acceptsCudnn(cudnn.version())) {
      add(
          Kind.CUDNN_VERSION,
          blamed,
          blamed.winner(),
          cudnn.version(),
          build.cudnn(),
          build.cudnnGrade().strongest());
      return true;
    }
    Version cuda = cudnn.cuda();
    if (cuda != null && !isOwnCuda(cuda)) {
      boolean fails = !cudnn.findsOwnCublas() || !analysis.driver().runs(cuda);
      add(
          Kind.CUDNN_CUDA,
          blamed,
          blamed.winner(),
          cuda,
          build.cuda(),
          fails ? Severity.ERROR : Severity.WARNING);
      return true;
    }
    return judgeMixture(cudnn);
  }

  /** The parts refuse each other when their versions differ. The front library does not care. */
  private boolean judgeMixture(CudnnSet cudnn) {
    List<Binding> versioned =
        cudnn.parts().stream()
            .filter(part -> partVersion(part) != null && isCompared(part))
            .toList();
    if (versioned.stream().map(this::partVersion).distinct().count() < 2) {
      return false;
    }
    // The odd one is the one from another folder than the front library, or else the rarer version.
    TargetPath home = requireNonNull(cudnn.front().winner()).folder();
    Comparator<Binding> typical =
        Comparator.comparing((Binding part) -> requireNonNull(part.winner()).folder().equals(home))
            .thenComparing(
                part ->
                    versioned.stream()
                        .filter(other -> Objects.equals(partVersion(other), partVersion(part)))
                        .count());
    Version usual = partVersion(Collections.max(versioned, typical));
    Binding odd =
        versioned.stream()
            .filter(part -> !Objects.equals(partVersion(part), usual))
            .min(Comparator.comparing(Binding::need))
            .orElseThrow();
    add(Kind.CUDNN_MIXED, odd, odd.winner(), partVersion(odd), usual, Severity.ERROR);
    return true;
  }

  /** A framework that keeps to cuDNN 9's graph API never makes ops check the other parts. */
  private boolean isCompared(Binding part) {
    return program.usesRecurrentCudnn()
        || (part.need().isRequired() && !LibraryCatalog.stem(part.name()).equals("libcudnn_ops"));
  }

  private @Nullable Version partVersion(Binding part) {
    Copy copy = part.winner();
    Version version = copy == null || !copy.isSound() ? null : program.versionOf(copy);
    return version == null ? null : version.first(3);
  }

  private boolean acceptsCudnn(@Nullable Version version) {
    CudnnRange range = program.checkedCudnn();
    return version == null || range == null || range.accepts(version);
  }

  /** A build for a later minor of CUDA 9 or 10 works only where the driver runs that one too. */
  private boolean isOwnCuda(Version cuda) {
    return build.cuda() == null
        || (cuda.major() == build.cuda().major()
            && (analysis.driver().runs(cuda) || !analysis.driver().runs(build.cuda())));
  }

  private boolean fits(Kind kind, Binding binding, Copy copy, @Nullable Version wanted) {
    if (flaw(binding, copy) != null) {
      return false;
    }
    if (!binding.name().contains("cudnn")) {
      return true;
    }
    Version version = program.versionOf(copy);
    if (kind == Kind.CUDNN_MIXED) {
      return version != null && version.first(3).equals(wanted);
    }
    boolean known = version != null || (kind != Kind.CUDNN_VERSION && kind != Kind.CUDNN_CUDA);
    Version cuda = CudnnInventory.speakerFor(analysis, copy).binary().cuda();
    return known && acceptsCudnn(version) && (cuda == null || isOwnCuda(cuda));
  }

  private void add(
      Kind kind,
      Binding binding,
      @Nullable Copy culprit,
      @Nullable Version found,
      @Nullable Version wanted,
      Severity strongest) {
    Copy hidden =
        binding.winner() == null
            ? null
            : binding.others().stream()
                .filter(copy -> fits(kind, binding, copy, wanted))
                .findFirst()
                .orElse(null);
    List<Copy> elsewhere =
        new ArrayList<>(analysis.folders().everywhere(binding.name()::equalsIgnoreCase));
    elsewhere.removeIf(
        copy ->
            !fits(kind, binding, copy, wanted)
                || (culprit != null && copy.real().equals(culprit.real()))
                || isOtherEnvironments(copy)
                || isOtherToolkits(copy));
    elsewhere.sort(
        Comparator.comparing((Copy copy) -> !program.isInEnvironment(copy))
            .thenComparing(copy -> -analysis.folders().names(copy.folder()).size()));
    Need asked = kind == Kind.LACKS_SYMBOLS ? binding.needOfSymbols() : binding.need();
    Need need = asked == Need.OPTIONAL ? Need.GPU : asked;
    faults.add(
        new LibraryFault(
            kind,
            program,
            binding,
            need,
            need.isRequired() ? strongest : Severity.WARNING,
            culprit,
            hidden,
            elsewhere,
            found,
            wanted));
  }

  /**
   * A few names span two CUDA majors. Such a copy in the wrong toolkit is no sign that the right
   * one is installed.
   */
  private boolean isOtherToolkits(Copy copy) {
    String own =
        analysis
            .matrix()
            .libraries()
            .fileName("cudart", build.cuda(), null, analysis.snapshot().os());
    Set<String> names = analysis.folders().names(copy.folder());
    return own != null
        && !copy.path().name().contains("cudnn")
        && analysis.matrix().libraries().ofFile(copy.path().name()) != null
        && !names.contains(own)
        && names.stream().anyMatch(name -> LibraryCatalog.stem(name).equals("libcudart"));
  }

  private boolean isOtherEnvironments(Copy copy) {
    return !program.isInEnvironment(copy)
        && analysis.programs().stream().anyMatch(other -> other.isInEnvironment(copy));
  }
}
