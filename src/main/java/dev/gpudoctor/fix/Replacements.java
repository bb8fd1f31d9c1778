package dev.gpudoctor.fix;

import static java.util.Objects.requireNonNull;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.analysis.Installer;
import dev.gpudoctor.analysis.Stack;
import dev.gpudoctor.matrix.Framework;
import dev.gpudoctor.matrix.Release;
import dev.gpudoctor.model.Command;
import dev.gpudoctor.model.Distribution;
import dev.gpudoctor.model.Fix;
import dev.gpudoctor.model.Installation;
import dev.gpudoctor.model.Os;
import dev.gpudoctor.model.PythonEnvironment;
import dev.gpudoctor.model.Snapshot;
import dev.gpudoctor.model.Text;
import dev.gpudoctor.model.Version;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The GPU builds that could take an installed framework's place, the nearest to it first. */
final class Replacements {
  private final Analysis analysis;
  private final Stack stack;

  Replacements(Analysis analysis, Stack stack) {
    this.analysis = analysis;
    this.stack = stack;
  }

  Stream<Trial> ways(Trial trial) {
    if (!analysis.snapshot().machine().architecture().equals("x86_64")) {
      return Stream.of(
          trial.unchecked(
              Fix.Reach.PACKAGE,
              Text.of(
                  "fix.other-architecture",
                  stack.framework().title(),
                  analysis.snapshot().machine().architecture()),
              List.of()));
    }
    return choices().stream().map(choice -> install(trial, choice));
  }

  private List<Choice> choices() {
    Framework framework = stack.framework();
    Os os = analysis.snapshot().os().builds();
    Version python = stack.environment().version();
    List<Release> rows =
        framework.releases().stream()
            .filter(
                row ->
                    row.os() == os
                        && row.gpu()
                        && row.avoid() == null
                        && (python == null
                            || new Choice(framework, row, row.version()).runsOn(python)))
            .toList();
    List<Version> versions =
        new ArrayList<>(new TreeSet<>(rows.stream().map(Release::version).toList()));
    Version current =
        stack.build().version() == null ? null : stack.build().version().withoutLocal();
    int here =
        (int)
                versions.stream()
                    .filter(version -> current == null || current.isAtLeast(version))
                    .count()
            - 1;
    List<Choice> choices = new ArrayList<>();
    for (Release row : rows) {
      boolean same = current != null && current.isIn(row.version());
      // A release that the matrix lacks is taken to be built like the one before it.
      boolean standsIn =
          current != null
              && !current.isPreRelease()
              && here >= 0
              && row.version().equals(versions.get(here))
              && framework.releasesOf(current, os).isEmpty()
              && current.isIn(row.version().first(2));
      choices.add(
          new Choice(framework, row, same || standsIn ? requireNonNull(current) : row.version()));
    }
    Set<Integer> majorsInUse =
        analysis.gpuStacks().stream()
            .map(other -> other.build().cuda())
            .filter(Objects::nonNull)
            .map(Version::major)
            .collect(Collectors.toSet());
    choices.sort(
        Comparator.comparing((Choice choice) -> !choice.isBundled())
            .thenComparing(choice -> Math.abs(versions.indexOf(choice.row().version()) - here))
            .thenComparing(Choice::version, Comparator.reverseOrder())
            .thenComparing(
                choice -> !majorsInUse.contains(requireNonNull(choice.row().cuda()).major()))
            .thenComparing(
                choice -> requireNonNull(choice.row().cuda()), Comparator.reverseOrder()));
    return choices;
  }

  private Trial install(Trial trial, Choice choice) {
    PythonEnvironment environment = stack.environment();
    Installer installer = new Installer(analysis.snapshot().machine(), environment);
    // A companion that the new build does not pin stays as it is.
    List<Distribution> old =
        stack.distributions().stream()
            .filter(
                each ->
                    !choice.isOptional(each.name())
                        || choice.row().companions().containsKey(each.name()))
            .toList();
    List<Distribution> kept = new ArrayList<>(environment.distributions());
    kept.removeAll(old);
    // pip moves NumPy and protobuf to what the new release asks for.
    kept.removeIf(
        each ->
            choice.row().companions().containsKey(each.name())
                || stack.framework().conflicts().stream()
                    .anyMatch(conflict -> conflict.distribution().equals(each.name())));
    List<Installation> frameworks =
        environment.frameworks().stream()
            .map(each -> each.equals(stack.installation()) ? choice.installedIn(each.site()) : each)
            .toList();
    Snapshot after =
        Packages.replace(trial.snapshot(), environment, environment.with(kept, frameworks));

    if (stack.build().conda() != null) {
      // conda's builds are not in the matrix: the row only tells which CUDA suits the machine.
      String cuda = "cuda-version=" + requireNonNull(choice.row().cuda()).major();
      // A GPU build that has lost files would count as installed.
      PythonEnvironment.CondaPackage present = stack.build().conda();
      boolean damaged = !stack.build().usesCuda() && present.build().contains("cuda");
      List<Command> commands =
          List.of(
              damaged
                  ? installer.condaAgain(List.of(present))
                  : installer.conda(
                      List.of(present), List.of(stack.framework().condaGpuSpec(), cuda)));
      return trial.then(
          after,
          Fix.Confidence.PREDICTED,
          new Fix.Step(
              Fix.Reach.PACKAGE,
              Text.of("fix.replace.conda", stack.framework().title(), choice.row().cuda().major()),
              commands));
    }
    List<String> specs = new ArrayList<>(List.of(choice.spec()));
    specs.addAll(
        choice.companionSpecs(name -> old.stream().anyMatch(each -> each.name().equals(name))));
    specs.addAll(Choice.cudnnPin(analysis.matrix(), List.of(choice), analysis.devices().inUse()));
    specs.addAll(choice.constraints());
    List<Command> commands = new ArrayList<>();
    List<Distribution> onDisk = analysis.snapshot().isDescribed() ? List.of() : old;
    List<String> displaced =
        onDisk.stream().map(Distribution::name).filter(choice::displaces).distinct().toList();
    if (displaced.isEmpty() && isRepair(choice)) {
      commands.add(
          Packages.again(
              installer,
              stack.framework(),
              onDisk.stream().filter(each -> !choice.isOptional(each.name())).toList()));
    }
    commands.add(
        installer.replace(
            choice.pipOptions(),
            specs,
            List.of(choice.spec()),
            displaced,
            stack.installation().site()));
    Text description =
        Text.of(
            "fix.replace",
            stack.framework().title(),
            choice.version(),
            requireNonNull(choice.row().cuda()).first(2));
    return trial.then(
        after, Fix.Confidence.PREDICTED, new Fix.Step(Fix.Reach.PACKAGE, description, commands));
  }

  /**
   * Whether this very build is installed and has lost files, which a plain install would not
   * notice.
   */
  private boolean isRepair(Choice choice) {
    Distribution own = stack.build().distribution();
    boolean sameBuild =
        own != null
            && own.version().equals(choice.version())
            && own.version()
                .local()
                .equals(stack.framework().flavourInVersion() ? choice.row().flavour() : "");
    boolean lacksPlugin =
        choice.row().extra() != null
            && stack.distributions().stream().noneMatch(each -> each.name().contains("cuda"));
    return sameBuild
        && !lacksPlugin
        && (!stack.build().usesCuda() || choice.row().libraries() == Release.Supply.BUNDLED);
  }
}
