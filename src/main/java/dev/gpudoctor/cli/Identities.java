package dev.gpudoctor.cli;

import dev.gpudoctor.host.Deadline;
import dev.gpudoctor.host.Host;
import dev.gpudoctor.privacy.Redactor;
import dev.gpudoctor.snapshot.DriverFacts;
import dev.gpudoctor.snapshot.Fact;
import dev.gpudoctor.snapshot.LibraryFacts;
import dev.gpudoctor.snapshot.Machine;
import dev.gpudoctor.snapshot.Os;
import dev.gpudoctor.snapshot.Snapshot;
import dev.gpudoctor.snapshot.TargetPath;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds the names of the user and of this computer, for redaction alone: no snapshot holds them.
 */
final class Identities {
  private static final int MAX_BYTES = 512;

  private Identities() {}

  static Redactor redactor(Session session, Snapshot snapshot) {
    Map<String, String> variables = session.variables();
    List<String> accounts = new ArrayList<>();
    TargetPath home = snapshot.machine().home();
    String ownHome = variables.getOrDefault("USERPROFILE", variables.get("HOME"));
    if (home != null && (ownHome == null || !home.equals(TargetPath.of(ownHome)))) {
      // Someone else's report: $USER must stand for them.
      accounts.add(home.name());
    }
    accounts.addAll(values(variables, "USER", "LOGNAME", "USERNAME", "SUDO_USER"));
    accounts.add(System.getProperty("user.name", ""));
    List<String> hosts = values(variables, "HOSTNAME", "COMPUTERNAME", "SLURMD_NODENAME");
    Deadline deadline = new Deadline(Duration.ofSeconds(1));
    Host host = session.host().apply(deadline);
    if (!host.isWindows()) {
      deadline
          .each(
              List.of("/proc/sys/kernel/hostname", "/etc/hostname"),
              file -> host.readText(TargetPath.of(file), MAX_BYTES))
          .values()
          .forEach(name -> hosts.add(name.orElse("").strip()));
    }
    return new Redactor(snapshot, accounts, hosts, true);
  }

  private static List<String> values(Map<String, String> variables, String... names) {
    return Stream.of(names)
        .map(variables::get)
        .filter(Objects::nonNull)
        .collect(Collectors.toCollection(ArrayList::new));
  }

  /** Facts that say nothing but the user's home folder, for a result that examines no machine. */
  static Snapshot noMachine(Session session) {
    String profile = session.variables().get("USERPROFILE");
    String home = profile != null ? profile : session.variables().getOrDefault("HOME", "");
    Machine machine =
        new Machine(
            profile != null ? Os.WINDOWS : Os.LINUX,
            "unknown",
            null,
            List.of(),
            null,
            null,
            null,
            home.isEmpty() ? null : TargetPath.of(home),
            null,
            false,
            false,
            Map.of(),
            false);
    String reason = "--log-only";
    DriverFacts driver =
        new DriverFacts(
            Fact.unavailable(reason),
            Fact.unavailable(reason),
            Fact.unavailable(reason),
            Fact.unavailable(reason));
    return new Snapshot(
        machine,
        Map.of(),
        driver,
        List.of(),
        List.of(),
        List.of(),
        LibraryFacts.unavailable(reason),
        null,
        null,
        null,
        List.of(),
        Map.of());
  }
}
