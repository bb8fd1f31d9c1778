package dev.gpudoctor.fix;

import dev.gpudoctor.matrix.Framework;
import dev.gpudoctor.matrix.Release;
import dev.gpudoctor.model.Installation;
import dev.gpudoctor.model.Severity;
import dev.gpudoctor.model.Specifier;
import dev.gpudoctor.model.TargetPath;
import dev.gpudoctor.model.Version;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * A published build that could be installed.
 *
 * @param version the row's own, or a release that the matrix lacks and this row stands in for
 */
public record Choice(Framework framework, Release row, Version version) {
  public boolean isBundled() {
    return row.libraries() != Release.Supply.SYSTEM;
  }

  /**
   * The pinned requirement. A series is pinned with a wildcard, so that pip takes its last patch.
   */
  public String spec() {
    String extra = row.libraries() == Release.Supply.EXTRA ? "[" + row.extra() + "]" : "";
    return row.distributions().get(0)
        + extra
        + "=="
        + version
        + (version.length() < 3 ? ".*" : local());
  }

  /** The requirements of companions that must move with it. */
  public List<String> companionSpecs(Predicate<String> wanted) {
    List<String> specs = new ArrayList<>();
    for (Framework.Companion companion : framework.companions()) {
      Specifier pin = row.companions().get(companion.distribution());
      if (pin != null && wanted.test(companion.distribution())) {
        specs.add(companion.distribution() + (version.isIn(row.version()) ? pin + local() : ""));
      }
    }
    return specs;
  }

  private String local() {
    return framework.flavourInVersion() ? "+" + row.flavour() : "";
  }

  public List<String> pipOptions() {
    if (framework.flavourInVersion()) {
      return Packages.indexOptions(framework, row.flavour());
    }
    return row.pypi() || framework.index() == null ? List.of() : List.of("-f", framework.index());
  }

  public Installation installedIn(TargetPath site) {
    return new Installation(
        framework.name(),
        site,
        Map.of(),
        Map.of(),
        new Installation.Described(
            row.distributions().get(0), version, row.flavour(), true, isBundled(), null));
  }

  /** Whether nothing that decides its fit is merely reported or remembered. */
  public boolean isSure() {
    return row.basis().grade().strongest() == Severity.ERROR;
  }
}
