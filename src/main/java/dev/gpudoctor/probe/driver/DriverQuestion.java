package dev.gpudoctor.probe.driver;

import dev.gpudoctor.host.Host;
import dev.gpudoctor.probe.KeyValues;
import dev.gpudoctor.snapshot.DriverFacts;
import dev.gpudoctor.snapshot.Fact;
import dev.gpudoctor.snapshot.Gpu;
import dev.gpudoctor.snapshot.TargetPath;
import dev.gpudoctor.text.Reason;
import dev.gpudoctor.version.Version;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Asks the driver library itself: errors such as 802 and 999 leave no trace in files. */
public final class DriverQuestion {
  private static final String MASK = "CUDA_VISIBLE_DEVICES";
  private static final String CHILD = "dev.gpudoctor.probe.driver.DriverChild";

  private DriverQuestion() {}

  public static Fact<List<DriverFacts.Answer>> ask(Host host) {
    return answers(host, host.variables());
  }

  /** As {@link #ask}, with each device's attributes. */
  public static Fact<List<DriverFacts.Answer>> askInDetail(Host host) {
    Map<String, String> variables = new HashMap<>(host.variables());
    variables.put(DriverChild.WITH_PROPERTIES, "1");
    return answers(host, variables);
  }

  private static Fact<List<DriverFacts.Answer>> answers(Host host, Map<String, String> variables) {
    Fact<DriverFacts.Answer> first = ask(host, variables);
    DriverFacts.Answer answer = first.value();
    if (answer == null
        || answer.mask() == null
        || answer.result() == null
        || !answer.gpus().isEmpty()) {
      return first.map(List::of);
    }
    // Only a second answer tells a mask that hides every GPU from a machine that has none.
    Map<String, String> unmasked = new HashMap<>(variables);
    unmasked.remove(MASK);
    return Fact.of(
        ask(host, unmasked).map(second -> List.of(answer, second)).orElse(List.of(answer)));
  }

  private static Fact<DriverFacts.Answer> ask(Host host, Map<String, String> variables) {
    Fact<String> output = host.runOwn(CHILD, variables);
    if (output.value() != null && !output.value().contains("done=yes")) {
      boolean loaded = output.value().contains("loaded=yes");
      return Fact.unavailable(
          loaded
              ? Reason.DIED.stored()
              : Reason.NO_START.stored(output.value().lines().findFirst().orElse("")));
    }
    return output.map(text -> parse(text, variables.get(MASK)));
  }

  private static DriverFacts.Answer parse(String output, @Nullable String mask) {
    Map<String, String> facts = KeyValues.parse(output, '=');
    List<Gpu> gpus = new ArrayList<>();
    for (int i = 0; facts.containsKey(i + ".name"); i++) {
      Integer memory = number(facts.get(i + ".memory"));
      gpus.add(
          new Gpu(
              facts.getOrDefault(i + ".name", ""),
              Version.parse(facts.get(i + ".capability")),
              facts.get(i + ".uuid"),
              facts.get(i + ".bus"),
              memory == null ? null : (long) memory,
              number(facts.get(i + ".multiprocessors")),
              false,
              properties(facts, i + ".")));
    }
    String closed = facts.get("closedNode");
    String library = facts.get("library");
    return new DriverFacts.Answer(
        library == null ? null : TargetPath.of(library),
        mask,
        number(facts.get("result")),
        facts.get("loadError"),
        Version.parse(facts.get("cuda")),
        gpus,
        closed == null
            ? null
            : new DriverFacts.ClosedNode(
                TargetPath.of(closed), facts.getOrDefault("closedGroup", "root")));
  }

  private static Map<String, Integer> properties(Map<String, String> facts, String device) {
    Map<String, Integer> properties = new LinkedHashMap<>();
    for (String name : DriverChild.PROPERTIES.split(" ")) {
      Integer value = number(facts.get(device + name));
      if (value != null) {
        properties.put(name, value);
      }
    }
    return properties;
  }

  private static @Nullable Integer number(@Nullable String digits) {
    return digits == null ? null : Integer.valueOf(digits);
  }
}
