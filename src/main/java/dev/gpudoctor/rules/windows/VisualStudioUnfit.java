package dev.gpudoctor.rules.windows;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.analysis.HostCompilers;
import dev.gpudoctor.finding.Action;
import dev.gpudoctor.finding.Command;
import dev.gpudoctor.finding.Finding;
import dev.gpudoctor.finding.FindingId;
import dev.gpudoctor.finding.Severity;
import dev.gpudoctor.finding.Subject;
import dev.gpudoctor.rules.Rule;
import dev.gpudoctor.snapshot.TargetPath;
import dev.gpudoctor.snapshot.Toolkit;
import dev.gpudoctor.snapshot.WindowsFacts;
import dev.gpudoctor.snapshot.WindowsFacts.VisualStudio;
import dev.gpudoctor.text.Text;
import dev.gpudoctor.version.Version;
import java.util.List;

/** The toolkit has no C++ compiler to call, or MSBuild lacks the toolkit's files. */
final class VisualStudioUnfit implements Rule.OfRealMachine {
  @Override
  public List<Finding> check(Analysis analysis) {
    WindowsFacts facts = analysis.snapshot().windows();
    Toolkit toolkit = analysis.snapshot().activeToolkit();
    Version release = toolkit == null || toolkit.nvcc().isAbsent() ? null : toolkit.release();
    if (facts == null || toolkit == null || release == null) {
      return List.of();
    }
    HostCompilers accepted = new HostCompilers(analysis.matrix(), toolkit);
    if (facts.compilers().isEmpty()) {
      return List.of(noCompiler(facts.visualStudios(), release, accepted));
    }
    List<VisualStudio> usable =
        facts.visualStudios().stream()
            .filter(studio -> studio.compilers().stream().anyMatch(accepted::accepts))
            .toList();
    List<String> files =
        List.of(
            "CUDA " + release + ".props",
            "CUDA " + release + ".targets",
            "CUDA " + release + ".xml",
            "Nvda.Build.CudaTasks.v" + release + ".dll");
    if (usable.isEmpty()
        || usable.stream().anyMatch(studio -> lacking(studio.cudaFiles(), files).isEmpty())) {
      return List.of();
    }
    VisualStudio studio = usable.get(usable.size() - 1);
    boolean hasSources =
        facts.toolkits().stream()
            .anyMatch(each -> each.root().equals(toolkit.root()) && !each.integration().isEmpty());
    TargetPath source = toolkit.root().resolve(WindowsFacts.ToolkitFiles.INTEGRATION);
    return List.of(
        Finding.warning(
                FindingId.VS_INTEGRATION_MISSING,
                Subject.place(studio.root()),
                Text.of("windows.vs.integration", studio.title(), release))
            .evidence("missing", lacking(studio.cudaFiles(), files))
            .evidence("in", studio.customizations())
            .evidence("shows-as", "No CUDA toolset found")
            .remedy(
                hasSources
                    ? Action.Advice.of(
                        Text.of("windows.vs.integration.fix"),
                        Command.run("xcopy", source, studio.customizations(), "/i", "/y"))
                    : Action.Advice.of(Text.of("windows.vs.integration.fix.installer", release)))
            .build());
  }

  private static List<String> lacking(List<String> present, List<String> wanted) {
    return wanted.stream()
        .filter(name -> present.stream().noneMatch(name::equalsIgnoreCase))
        .toList();
  }

  /** With no Visual Studio at all, the toolkit is most likely there for its DLLs alone. */
  private static Finding noCompiler(
      List<VisualStudio> studios, Version release, HostCompilers accepted) {
    Finding.Builder finding =
        Finding.of(
                FindingId.COMPILER_UNSUPPORTED,
                studios.isEmpty() ? Severity.NOTE : Severity.WARNING,
                Subject.tool("cl.exe"),
                Text.of(studios.isEmpty() ? "windows.vs.none" : "windows.vs.no-cpp", release))
            .evidence("supports", accepted.visualStudios())
            .evidence("shows-as", "Cannot find compiler 'cl.exe' in PATH");
    studios.forEach(
        studio ->
            finding.evidence("found", Text.of("common.noted", studio.title(), studio.root())));
    return finding.remedy(Action.Advice.of(Text.of("windows.vs.no-cpp.fix"))).build();
  }
}
