package dev.gpudoctor.rules.environment;

import static java.util.Objects.requireNonNull;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.analysis.program.Stack;
import dev.gpudoctor.finding.Action;
import dev.gpudoctor.finding.Finding;
import dev.gpudoctor.finding.FindingId;
import dev.gpudoctor.finding.Outcome;
import dev.gpudoctor.finding.Severity;
import dev.gpudoctor.finding.Subject;
import dev.gpudoctor.finding.Unchecked;
import dev.gpudoctor.rules.Rule;
import dev.gpudoctor.rules.Wording;
import dev.gpudoctor.snapshot.Distribution;
import dev.gpudoctor.snapshot.PythonEnvironment;
import dev.gpudoctor.text.Reason;
import dev.gpudoctor.text.Text;
import dev.gpudoctor.version.Specifier;
import dev.gpudoctor.version.Version;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** NVIDIA's wheels in an installed environment cannot serve all of its frameworks. */
public final class WheelsAtOdds implements Rule {
  private static final FindingId ID = FindingId.PACKAGE_CONFLICT;
  private static final Pattern SUFFIXED = Pattern.compile("(nvidia-.+)-cu(\\d\\d)");

  private record Pin(Stack stack, Specifier versions) {}

  @Override
  public List<Outcome> check(Analysis analysis) {
    List<Outcome> findings = new ArrayList<>();
    for (PythonEnvironment environment :
        analysis.snapshot().isDescribed()
            ? List.<PythonEnvironment>of()
            : analysis.snapshot().environments()) {
      List<Stack> stacks =
          analysis.gpuStacks().stream().filter(stack -> stack.isIn(environment)).toList();
      for (Distribution wheel : environment.distributions()) {
        if (wheel.unread() != null) {
          findings.add(
              new Unchecked(Text.of("unread.pins", wheel.name()), Reason.text(wheel.unread())));
        }
      }
      if (!stacks.isEmpty()) {
        Optional.ofNullable(overwritten(environment, stacks)).ifPresent(findings::add);
        Optional.ofNullable(stacks.size() < 2 ? null : pins(environment, stacks))
            .ifPresent(findings::add);
      }
    }
    return findings;
  }

  /**
   * Where two CUDA majors' wheels hold files of one name, the later install has replaced the
   * earlier.
   */
  private static @Nullable Finding overwritten(PythonEnvironment environment, List<Stack> stacks) {
    Map<String, List<Distribution>> byStem = new TreeMap<>();
    for (Distribution wheel : environment.distributions()) {
      Matcher name = SUFFIXED.matcher(wheel.name());
      if (name.matches() && name.group(1).matches("nvidia-(cudnn|nccl|cusparselt|nvshmem)")) {
        byStem
            .computeIfAbsent(
                name.group(1) + wheel.version().major() + wheel.site(), unused -> new ArrayList<>())
            .add(wheel);
      }
    }
    List<Distribution> rivals =
        byStem.values().stream()
            .filter(same -> same.stream().map(Distribution::name).distinct().count() > 1)
            .flatMap(List::stream)
            .toList();
    if (rivals.isEmpty()) {
      return null;
    }
    Finding.Builder finding =
        Finding.warning(
            ID, Subject.ofPackage(rivals.get(0).name()), Text.of("environment.overwritten"));
    rivals.forEach(wheel -> finding.evidence("installed", wheel.name() + " " + wheel.version()));
    List<String> suffixes =
        stacks.stream()
            .map(stack -> stack.build().cuda())
            .filter(Objects::nonNull)
            .map(cuda -> "-cu" + cuda.major())
            .distinct()
            .toList();
    List<String> keep =
        rivals.stream()
            .filter(wheel -> suffixes.size() == 1 && wheel.name().endsWith(suffixes.get(0)))
            .map(wheel -> wheel.name() + "==" + wheel.version())
            .toList();
    return finding
        .evidence("in", environment.prefix())
        .remedy(
            keep.isEmpty()
                ? Action.Advice.of(Text.of("environment.separate"))
                : new Action.ChangePackages(
                    stacks.get(0).key(), rivals.stream().map(Distribution::name).toList(), keep))
        .build();
  }

  private static @Nullable Finding pins(PythonEnvironment environment, List<Stack> stacks) {
    Map<String, List<Pin>> byWheel = new TreeMap<>();
    for (Stack stack : stacks) {
      stack.distributions().stream()
          .flatMap(each -> each.requirements().stream())
          .filter(
              pin ->
                  pin.name().startsWith("nvidia-") && environment.distribution(pin.name()) != null)
          .forEach(
              pin ->
                  byWheel
                      .computeIfAbsent(pin.name(), unused -> new ArrayList<>())
                      .add(new Pin(stack, pin.versions())));
    }
    byWheel
        .entrySet()
        .removeIf(
            wheel ->
                canAllHold(
                    wheel.getValue(),
                    requireNonNull(environment.distribution(wheel.getKey())).version()));
    if (byWheel.isEmpty()) {
      return null;
    }
    // The library rules judge the files that are there. This only foretells what pip will do next.
    boolean harmed = stacks.stream().anyMatch(stack -> !stack.libraryFaults().isEmpty());
    Finding.Builder finding =
        Finding.of(
            ID,
            harmed ? Severity.WARNING : Severity.NOTE,
            Subject.ofPackage(byWheel.keySet().iterator().next()),
            Text.of("environment.pins", Wording.who(stacks)));
    byWheel.forEach(
        (wheel, pins) ->
            finding.evidence(
                "needs",
                Text.of(
                    "common.noted",
                    wheel,
                    pins.stream()
                        .map(pin -> pin.stack().name() + " " + pin.versions())
                        .distinct()
                        .toList())));
    return finding
        .evidence("in", environment.prefix())
        .remedy(Action.Advice.of(Text.of("environment.separate")))
        .build();
  }

  /** Ranges that overlap share the highest of their lower bounds. */
  private static boolean canAllHold(List<Pin> pins, Version installed) {
    return pins.stream().map(Pin::stack).distinct().count() < 2
        || Stream.concat(
                Stream.of(installed),
                pins.stream().map(pin -> pin.versions().lowest()).filter(Objects::nonNull))
            .anyMatch(version -> pins.stream().allMatch(pin -> pin.versions().allows(version)));
  }
}
