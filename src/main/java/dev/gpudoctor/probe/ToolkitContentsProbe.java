package dev.gpudoctor.probe;

import dev.gpudoctor.host.Host;
import dev.gpudoctor.snapshot.HostCompiler;
import dev.gpudoctor.snapshot.TargetPath;
import dev.gpudoctor.snapshot.Toolkit;
import dev.gpudoctor.version.Version;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A toolkit's folders, and the compilers that its {@code host_config.h} lets through. */
final class ToolkitContentsProbe {
  private static final int HEADER_BYTES = 32 << 10;

  /** Stands for a limit that someone has taken out of the header. */
  private static final int LIFTED = 9999;

  private ToolkitContentsProbe() {}

  static Toolkit complete(Host host, Toolkit toolkit) {
    TargetPath root = toolkit.root();
    String header = "";
    boolean headers = false;
    for (String include :
        List.of(
            "include",
            "targets/" + host.architecture() + "-linux/include",
            "targets/sbsa-linux/include")) {
      headers |= !host.kind(root.resolve(include + "/cuda_runtime.h")).isAbsent();
      for (String name : List.of("/crt/host_config.h", "/host_config.h")) {
        header =
            header.isEmpty()
                ? host.readText(root.resolve(include + name), HEADER_BYTES).orElse("")
                : header;
      }
    }
    Map<HostCompiler.Family, Version> newest = new TreeMap<>();
    limit(
            header,
            "__GNUC__\\s*(>=?)\\s*(\\d{1,3})(?:[^\\n]*__GNUC_MINOR__\\s*>\\s*(\\d{1,2}))?",
            "GNU")
        .ifPresent(most -> newest.put(HostCompiler.Family.GCC, most));
    limit(header, "\\(?__clang_major__\\s*(>=?)\\s*(\\d{1,3})()", "clang")
        .ifPresent(most -> newest.put(HostCompiler.Family.CLANG, most));
    limit(header, "_MSC_VER\\s*<\\s*\\d+\\s*\\|\\|\\s*_MSC_VER\\s*(>=?)\\s*(\\d{4})()", "Microsoft")
        .ifPresent(most -> newest.put(HostCompiler.Family.MSVC, most));
    Version oldestMsvc =
        Version.parse(
            KeyValues.find(
                Pattern.compile("#\\s*if\\s+_MSC_VER\\s*<\\s*(\\d{4})\\s*\\|\\|"), header));
    return toolkit.with(
        new Toolkit.Contents(
            existing(host, root, host.isWindows() ? List.of("bin/x64", "bin") : List.of("bin")),
            host.isWindows()
                ? List.of()
                : existing(host, root, List.of("lib64", "lib")).stream().limit(1).toList(),
            headers,
            newest,
            oldestMsvc));
  }

  /** Reads the condition and not the message: people edit the one and leave the other. */
  private static Optional<Version> limit(String header, String condition, String name) {
    Matcher m =
        Pattern.compile(
                "(?m)^\\s*#\\s*if\\s+" + condition + "[^\\n]*\\s+([^\\n]*unsupported " + name + ")")
            .matcher(header);
    if (!m.find()) {
      return Optional.empty();
    }
    if (!m.group(4).matches("#\\s*error.*")) {
      return Optional.of(Version.of(LIFTED));
    }
    int major = Integer.parseInt(m.group(2)) - (m.group(1).equals(">") ? 0 : 1);
    return Optional.of(
        m.group(3) == null || m.group(3).isEmpty()
            ? Version.of(major)
            : Version.of(major, Integer.parseInt(m.group(3))));
  }

  private static List<TargetPath> existing(Host host, TargetPath root, List<String> names) {
    return names.stream().map(root::resolve).filter(host::isFolder).toList();
  }
}
