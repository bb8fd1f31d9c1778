package dev.gpudoctor.rules.toolkit;

import static java.util.Objects.requireNonNull;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.analysis.HostCompilers;
import dev.gpudoctor.analysis.HostCompilers.Limits;
import dev.gpudoctor.finding.Action;
import dev.gpudoctor.finding.Command;
import dev.gpudoctor.finding.Finding;
import dev.gpudoctor.finding.FindingId;
import dev.gpudoctor.finding.Severity;
import dev.gpudoctor.finding.Subject;
import dev.gpudoctor.rules.Rule;
import dev.gpudoctor.rules.Wording;
import dev.gpudoctor.shell.Distro;
import dev.gpudoctor.snapshot.HostCompiler;
import dev.gpudoctor.snapshot.Snapshot;
import dev.gpudoctor.snapshot.TargetPath;
import dev.gpudoctor.snapshot.Toolkit;
import dev.gpudoctor.text.Text;
import dev.gpudoctor.version.Version;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** The active toolkit's nvcc refuses the host compiler. */
final class CompilerUnsupported implements Rule {
  @Override
  public List<Finding> check(Analysis analysis) {
    Snapshot snapshot = analysis.snapshot();
    Toolkit toolkit = snapshot.activeToolkit();
    Version release = toolkit == null ? null : toolkit.release();
    if (toolkit == null
        || release == null
        || snapshot.compilers().isEmpty()
        || HostCompiler.flags(snapshot.variables(), release)
            .contains("-allow-unsupported-compiler")) {
      return List.of();
    }
    String named = HostCompiler.namedBy(snapshot.variables(), release);
    HostCompiler compiler =
        snapshot.compilers().stream()
            .filter(each -> String.valueOf(each.path()).equals(named))
            .findFirst()
            .orElse(snapshot.compilers().get(0));
    Limits limits = new HostCompilers(analysis.matrix(), toolkit).limits(compiler.family());
    if (!limits.refuses(compiler.version())) {
      return List.of();
    }
    // With no framework in question, compiling is what the toolkit is there for.
    Severity severity =
        snapshot.isDescribed() && analysis.stacks().isEmpty()
            ? limits.grade().strongest()
            : Severity.WARNING;
    boolean tooOld = limits.oldest() != null && compiler.version().isBelow(limits.oldest());
    Finding.Builder finding =
        Finding.of(
                FindingId.COMPILER_UNSUPPORTED,
                severity,
                Subject.tool("nvcc"),
                Text.of(
                    tooOld ? "toolkit.compiler.old" : "toolkit.compiler",
                    release,
                    compiler.family(),
                    compiler.version(),
                    tooOld ? limits.oldest() : limits.newest()))
            .evidence("toolkit.label.compiler", compiler.path())
            .evidence("in", snapshot.isDescribed() ? null : toolkit.root())
            .evidence("basis", Wording.grade(limits.grade()));
    return List.of(finding.remedy(remedy(snapshot, release, compiler.family(), limits)).build());
  }

  private static Action remedy(
      Snapshot snapshot, Version release, HostCompiler.Family family, Limits limits) {
    TargetPath accepted =
        snapshot.compilers().stream()
            .filter(
                each ->
                    each.family() == family
                        && each.path() != null
                        && !limits.refuses(each.version()))
            .max(Comparator.comparing(HostCompiler::version))
            .map(HostCompiler::path)
            .orElse(null);
    if (family == HostCompiler.Family.MSVC) {
      return Action.Advice.of(
          accepted != null
              ? Text.of("toolkit.compiler.ccbin", accepted)
              : Text.of("toolkit.compiler.msvc", limits.oldest(), limits.newest()));
    }
    boolean plain = accepted == null || !accepted.toString().contains(" ");
    if (accepted != null) {
      return HostCompiler.readsFlags(release) && plain
          ? new Action.SetVariable(HostCompiler.FLAGS, flagsWith(snapshot, accepted))
          : Action.Advice.of(Text.of("toolkit.compiler.ccbin", accepted));
    }
    String name = (family == HostCompiler.Family.GCC ? "g++-" : "clang-") + limits.newest();
    Distro distro = new Distro(snapshot);
    List<Command> commands = new ArrayList<>();
    if (distro.manager() == Distro.Manager.APT) {
      commands.add(requireNonNull(distro.install(List.of(name))));
      if (HostCompiler.readsFlags(release)) {
        commands.add(
            new Command.Assign(
                HostCompiler.FLAGS, flagsWith(snapshot, TargetPath.of("/usr/bin/" + name))));
      }
    }
    return new Action.Advice(
        Text.of("toolkit.compiler.install", family, limits.newest()), commands);
  }

  private static String flagsWith(Snapshot snapshot, TargetPath compiler) {
    String others =
        snapshot
            .variables()
            .getOrDefault(HostCompiler.FLAGS, "")
            .replaceAll("(-ccbin|--compiler-bindir)[= ]+\\S+", "");
    return (others.strip() + " -ccbin " + compiler).strip();
  }
}
