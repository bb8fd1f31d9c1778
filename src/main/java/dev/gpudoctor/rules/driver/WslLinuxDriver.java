package dev.gpudoctor.rules.driver;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.analysis.gpu.DriverState;
import dev.gpudoctor.analysis.loader.Binding;
import dev.gpudoctor.analysis.loader.Copy;
import dev.gpudoctor.finding.Action;
import dev.gpudoctor.finding.Command;
import dev.gpudoctor.finding.Finding;
import dev.gpudoctor.finding.FindingId;
import dev.gpudoctor.finding.Severity;
import dev.gpudoctor.finding.Subject;
import dev.gpudoctor.rules.Rule;
import dev.gpudoctor.rules.SearchEdits;
import dev.gpudoctor.rules.Wording;
import dev.gpudoctor.snapshot.Os;
import dev.gpudoctor.snapshot.WindowsFacts;
import dev.gpudoctor.text.Text;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** NVIDIA's Linux driver is installed inside WSL, where only the Windows driver can work. */
final class WslLinuxDriver implements Rule {
  @Override
  public List<Finding> check(Analysis analysis) {
    if (analysis.snapshot().os() != Os.WSL) {
      return List.of();
    }
    WindowsFacts facts = analysis.snapshot().windows();
    List<String> packages =
        facts == null || facts.wsl() == null ? List.of() : facts.wsl().driverPackages();
    Binding library = analysis.driver().library();
    Copy copy =
        Stream.concat(Stream.ofNullable(library.winner()), library.others().stream())
            .filter(WslLinuxDriver::isLinuxDriver)
            .findFirst()
            .orElse(null);
    // A package's record outlives its files until it is purged, so only a file is proof.
    if (copy == null) {
      return List.of();
    }
    boolean wins = wins(analysis);
    Finding.Builder finding =
        Finding.of(
                FindingId.WSL_LINUX_DRIVER,
                wins ? Severity.ERROR : Severity.WARNING,
                Subject.DRIVER,
                Text.of(wins ? "windows.linux-driver" : "windows.linux-driver.hidden"))
            .evidence(wins ? "loads" : "found", Wording.copy(copy, DriverState.versionOf(copy)))
            .evidence("package", packages.isEmpty() ? null : packages)
            .affects(wins ? analysis.everyProgram() : List.of());
    if (!packages.isEmpty()) {
      finding.remedy(
          Action.Advice.of(
              Text.of("windows.linux-driver.fix"),
              Command.asRoot("apt-get", "purge", packages),
              Command.asRoot("ldconfig")));
    }
    return List.of(
        finding
            .remedy(SearchEdits.drop(copy))
            .remedy(Action.Advice.of(Text.of("windows.linux-driver.fix.other")))
            .build());
  }

  /** Whether its library is the one that programs get, and no answer shows that it works. */
  static boolean wins(Analysis analysis) {
    Copy winner = analysis.driver().library().winner();
    return analysis.snapshot().os() == Os.WSL
        && winner != null
        && isLinuxDriver(winner)
        && !Objects.equals(analysis.driver().result(), 0);
  }

  /** The library that WSL provides carries no driver release in its name. */
  private static boolean isLinuxDriver(Copy copy) {
    return DriverState.isReal(copy)
        && DriverState.versionOf(copy) != null
        && !copy.real().isWithin(WindowsFacts.Wsl.FOLDER);
  }
}
