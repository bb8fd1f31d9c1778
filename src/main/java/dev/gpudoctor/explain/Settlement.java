package dev.gpudoctor.explain;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.analysis.loader.Binding;
import dev.gpudoctor.analysis.loader.Copy;
import dev.gpudoctor.analysis.loader.ProcessImage;
import dev.gpudoctor.matrix.LibraryCatalog;
import dev.gpudoctor.matrix.LoadStep;
import dev.gpudoctor.model.Command;
import dev.gpudoctor.model.Diagnosis;
import dev.gpudoctor.model.Finding;
import dev.gpudoctor.model.Fix;
import dev.gpudoctor.model.Gpu;
import dev.gpudoctor.model.Os;
import dev.gpudoctor.model.Severity;
import dev.gpudoctor.model.Snapshot;
import dev.gpudoctor.model.Text;
import dev.gpudoctor.model.Version;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Settles what a log leaves open against a machine. */
final class Settlement {
  /** A library that is there, but wrong, goes on to ask for files that nothing else needs. */
  private static final Set<String> WRONG_FILE = Set.of("library-damaged", "library-shadowed");

  private static final Pattern OPENED_BY_CUDNN = Pattern.compile("lib(cublas|cudart|nvrtc).*");
  private static final int MAX_COPIES = 4;

  private final Analysis analysis;
  private final Diagnosis diagnosis;

  /** Where the log's last lines name frameworks, the faults of the others cannot be behind it. */
  Settlement(Analysis analysis, Diagnosis whole, Log log) {
    this.analysis = analysis;
    String ending = log.ending().toLowerCase(Locale.ROOT);
    List<String> named =
        whole.frameworks().stream()
            .filter(verdict -> ending.contains(verdict.name()))
            .map(Diagnosis.Verdict::key)
            .toList();
    this.diagnosis =
        whole.withFindings(
            whole.findings().stream()
                .filter(
                    finding ->
                        named.isEmpty()
                            || finding.affects().isEmpty()
                            || !Collections.disjoint(finding.affects(), named))
                .toList());
  }

  /** The root errors that stop an installed framework. */
  List<Finding> stoppers() {
    return diagnosis.findings().stream()
        .filter(finding -> finding.severity() == Severity.ERROR)
        .filter(finding -> finding.causedBy().isEmpty() && !finding.affects().isEmpty())
        .toList();
  }

  /** The suspect's causes in the order that this machine's GPUs make likeliest. */
  List<String> likeliest(Suspect suspect) {
    List<String> causes = new ArrayList<>(suspect.causes());
    List<Gpu> gpus = analysis.devices().inUse();
    boolean old =
        !gpus.isEmpty()
            && gpus.stream()
                .map(Gpu::capability)
                .allMatch(each -> each != null && each.isBelow(MessageFacts.OLDEST_CURRENT_TARGET));
    if (old && causes.get(0).equals("gpu-too-new") && causes.contains("gpu-too-old")) {
      Collections.swap(causes, 0, causes.indexOf("gpu-too-old"));
    }
    return causes;
  }

  /** The finding of {@code check} that accounts for the suspect's lines. */
  @Nullable Finding diagnosed(Suspect suspect) {
    for (Finding finding : diagnosis.findings()) {
      if (finding.severity() != Severity.NOTE && explains(finding, suspect)) {
        return rootOf(finding);
      }
    }
    boolean vague =
        suspect.role() == Signature.Role.SYMPTOM
            || (suspect.lead().isShape() && suspect.lead().isFailure());
    return vague && !stoppers().isEmpty() ? stoppers().get(0) : null;
  }

  private Finding rootOf(Finding finding) {
    return diagnosis.findings().stream()
        .filter(other -> finding.causedBy().contains(other.id()) && other.causedBy().isEmpty())
        .findFirst()
        .orElse(finding);
  }

  private static boolean explains(Finding finding, Suspect suspect) {
    String file = suspect.lead().library();
    if (file == null || !suspect.causes().get(0).startsWith("library-")) {
      return suspect.causes().contains(finding.id());
    }
    String stem = LibraryCatalog.stem(file);
    if (finding.id().equals("cudnn-cuda-mismatch")) {
      return OPENED_BY_CUDNN.matcher(stem).matches();
    }
    if (!finding.id().startsWith("library-") && !suspect.causes().contains(finding.id())) {
      return false;
    }
    Version asked = LibraryCatalog.suffix(file);
    Version judged = LibraryCatalog.suffix(finding.subject());
    boolean sameMajor = asked == null || judged == null || asked.major() == judged.major();
    String family = LibraryCatalog.stem(finding.subject()).split("_", -1)[0];
    return (stem.startsWith(family) && (sameMajor || WRONG_FILE.contains(finding.id())))
        || finding.evidence().stream().anyMatch(row -> row.text().toString().contains(file));
  }

  /**
   * Looks for a library that no installed framework asks for. Null where the machine cannot tell:
   * the file is another system's, is not among those that are recorded, or loads here.
   */
  @Nullable Finding searched(Suspect suspect) {
    String file = suspect.lead().library();
    if (file == null
        || !suspect.causes().contains("library-missing")
        || !isRecorded(file)
        || loaded(file) != null) {
      return null;
    }
    List<Copy> copies = analysis.folders().everywhere(file::equalsIgnoreCase);
    Copy sound = copies.stream().filter(Copy::isSound).findFirst().orElse(null);
    Finding.Builder finding;
    if (sound != null) {
      finding = builder("library-not-on-path", suspect, file).evidence("installed", sound.path());
    } else if (!copies.isEmpty()) {
      finding = builder("library-damaged", suspect, file).evidence("found", copies.get(0).path());
    } else {
      finding = builder("library-missing", suspect, file);
      String stem = LibraryCatalog.stem(file);
      analysis.folders().everywhere(name -> LibraryCatalog.stem(name).equals(stem)).stream()
          .map(Copy::real)
          .distinct()
          .limit(MAX_COPIES)
          .forEach(other -> finding.evidence("explain.label.other-version", other));
    }
    return sound == null ? finding.build() : finding.build().withFix(putOnPath(file, sound));
  }

  private static Finding.Builder builder(String id, Suspect suspect, String file) {
    return Finding.of(id, suspect.severity(), file, Text.of("explain.searched." + id, file));
  }

  private Fix putOnPath(String file, Copy copy) {
    String variable = analysis.snapshot().os().libraryPathVariable();
    Fix.Step step =
        new Fix.Step(
            Fix.Reach.VARIABLE,
            Text.of("explain.put-on-path", file, variable),
            List.of(new Command.Prepend(variable, copy.path().parent())));
    return new Fix(Fix.Confidence.UNCHECKED, List.of(step), null);
  }

  private boolean isRecorded(String file) {
    Snapshot snapshot = analysis.snapshot();
    return !snapshot.isDescribed()
        && !snapshot.libraries().folders().isEmpty()
        && file.contains(".so") != (snapshot.os() == Os.WINDOWS)
        && analysis.matrix().libraries().ofFile(file) != null;
  }

  /** The sound file that a framework here, or else any program, gets under this name. */
  @Nullable Copy loaded(String file) {
    if (!isRecorded(file)) {
      return null;
    }
    List<Binding> bindings = new ArrayList<>();
    analysis.gpuStacks().forEach(stack -> bindings.addAll(stack.loading().bindings()));
    ProcessImage plain = analysis.start(null);
    plain.open(List.of(file), null, LoadStep.Need.IMPORT);
    bindings.addAll(plain.bindings());
    for (Binding binding : bindings) {
      Copy winner = binding.winner();
      if (binding.name().equalsIgnoreCase(file) && winner != null && winner.isSound()) {
        return winner;
      }
    }
    return null;
  }
}
