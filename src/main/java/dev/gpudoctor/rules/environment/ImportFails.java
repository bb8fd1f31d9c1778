package dev.gpudoctor.rules.environment;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.analysis.program.Stack;
import dev.gpudoctor.finding.Action;
import dev.gpudoctor.finding.Finding;
import dev.gpudoctor.finding.FindingId;
import dev.gpudoctor.finding.Subject;
import dev.gpudoctor.rules.Rule;
import dev.gpudoctor.rules.Wording;
import dev.gpudoctor.shell.Installer;
import dev.gpudoctor.snapshot.Installation;
import dev.gpudoctor.snapshot.PythonEnvironment;
import dev.gpudoctor.snapshot.TargetPath;
import dev.gpudoctor.text.Text;
import dev.gpudoctor.version.Requirement;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Python does not start, finds another file of the package's name, or lacks what it needs. */
public final class ImportFails implements Rule {
  @Override
  public List<Finding> check(Analysis analysis) {
    List<Finding> findings = new ArrayList<>();
    List<Stack> homeless = new ArrayList<>();
    Map<TargetPath, List<Stack>> shadows = new LinkedHashMap<>();
    for (Stack stack : analysis.stacks()) {
      Installation.ImportFacts facts = stack.installation().imports();
      if (facts == null) {
        continue;
      }
      if (!facts.standardLibrary().orElse(true)) {
        homeless.add(stack);
      }
      if (facts.shadow() != null) {
        shadows.computeIfAbsent(facts.shadow(), unused -> new ArrayList<>()).add(stack);
      }
      List<Requirement> missing =
          facts.missing().isEmpty()
              ? List.of()
              : stack.requirements().stream()
                  .filter(each -> facts.missing().contains(each.name()))
                  .toList();
      if (!missing.isEmpty()) {
        findings.add(missing(analysis, stack, missing));
      }
    }
    shadows.forEach((file, stacks) -> findings.add(shadowed(stacks, file)));
    String home = analysis.snapshot().variable(PythonEnvironment.HOME);
    if (home != null && !homeless.isEmpty()) {
      findings.add(
          0,
          Finding.error(
                  FindingId.SETTING_INVALID,
                  Subject.variable(PythonEnvironment.HOME),
                  Text.of("environment.home"))
              .evidence("value", home)
              .remedy(new Action.SetVariable(PythonEnvironment.HOME, null))
              .affects(Wording.keys(homeless))
              .build());
    }
    return findings;
  }

  private static Finding shadowed(List<Stack> stacks, TargetPath file) {
    TargetPath module = file.name().startsWith("__init__") ? file.parent() : file;
    String name = module.name().replace(".py", "");
    return Finding.error(
            FindingId.MODULE_SHADOWED,
            Subject.ofPackage(name),
            Text.of("environment.shadowed", stacks.stream().map(Stack::label).toList(), name))
        .evidence("loads", file)
        .remedy(Action.Advice.of(Text.of("environment.shadowed.fix", module)))
        .affects(Wording.keys(stacks))
        .build();
  }

  private static Finding missing(Analysis analysis, Stack stack, List<Requirement> missing) {
    List<String> names = missing.stream().map(Requirement::name).distinct().toList();
    List<String> specs = missing.stream().map(Requirement::spec).toList();
    Installer installer = new Installer(analysis.snapshot().machine(), stack.environment());

    return Finding.error(
            FindingId.PACKAGE_MISSING,
            new Subject(Subject.Kind.PACKAGE, names),
            Text.of("environment.missing", stack.label(), names))
        .evidence("in", stack.place())
        .evidence("shows-as", "ModuleNotFoundError")
        .remedy(
            Action.Advice.of(
                Text.of("fix.install", names),
                installer.hasAnyOf(names)
                    ? installer.reinstall(List.of(), specs)
                    : installer.install(List.of(), specs)))
        .affects(stack.key())
        .build();
  }
}
