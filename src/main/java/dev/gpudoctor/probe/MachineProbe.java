package dev.gpudoctor.probe;

import dev.gpudoctor.host.Deadline;
import dev.gpudoctor.host.Host;
import dev.gpudoctor.model.Machine;
import dev.gpudoctor.model.Os;
import dev.gpudoctor.model.TargetPath;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The operating system and the user. */
final class MachineProbe {
  private static final int MAX_BYTES = 16 << 10;

  private MachineProbe() {}

  static Machine read(Host host, Programs programs) {
    Map<String, String> release = KeyValues.parse(text(host, "/etc/os-release"), '=');
    String kernel = text(host, "/proc/sys/kernel/osrelease").strip();
    String ids = release.getOrDefault("ID", "") + " " + release.getOrDefault("ID_LIKE", "");
    boolean container =
        host.exists(TargetPath.of("/.dockerenv"))
            || host.exists(TargetPath.of("/run/.containerenv"))
            || host.exists(TargetPath.of("/.singularity.d"))
            || host.variables().containsKey("KUBERNETES_SERVICE_HOST");
    Os os =
        host.isWindows()
            ? Os.WINDOWS
            : kernel.toLowerCase(Locale.ROOT).contains("microsoft") ? Os.WSL : Os.LINUX;
    return new Machine(
        os,
        host.architecture(),
        release.get("PRETTY_NAME"),
        ids.isBlank() ? List.of() : List.of(ids.strip().split(" +")),
        release.get("VERSION_ID"),
        kernel.isEmpty() ? null : kernel,
        host.deadline()
            .share(0.3)
            .awaitFact(Deadline.start(() -> HardwareProbe.read(host)))
            .value(),
        host.home(),
        host.workingDirectory(),
        host.isAdministrator(),
        container,
        programs.firstOfEach());
  }

  private static String text(Host host, String path) {
    return host.readText(TargetPath.of(path), MAX_BYTES).orElse("");
  }
}
