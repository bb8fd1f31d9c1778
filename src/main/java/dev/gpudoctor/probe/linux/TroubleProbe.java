package dev.gpudoctor.probe.linux;

import static java.util.Objects.requireNonNull;

import dev.gpudoctor.host.Host;
import dev.gpudoctor.probe.Glob;
import dev.gpudoctor.probe.KeyValues;
import dev.gpudoctor.snapshot.Fact;
import dev.gpudoctor.snapshot.KernelFacts;
import dev.gpudoctor.snapshot.TargetPath;
import dev.gpudoctor.text.Reason;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What explains a driver that does not work. A working machine is spared these reads. */
public final class TroubleProbe {
  private static final TargetPath ROOT = TargetPath.of("/");
  private static final int SMALL_BYTES = 64 << 10;
  private static final int LARGE_BYTES = 16 << 20;
  private static final int LOG_TAIL_BYTES = 1 << 20;
  private static final int LINES_KEPT = 20;
  private static final String EFI = "/sys/firmware/efi/";
  private static final List<String> KEYS =
      List.of(
          "/var/lib/shim-signed/mok/MOK.der",
          "/var/lib/dkms/mok.pub",
          "/etc/pki/akmods/certs/public_key.der");

  /** Each match ends before a line's process names and serial numbers. */
  private static final Pattern TELLING =
      Pattern.compile(
          "Xid \\(PCI:[0-9a-fA-F:.]+\\): \\d+|GPU has fallen off the bus|RmInitAdapter failed"
              + "|requires use of the NVIDIA open kernel modules|not supported by open"
              + "|Loading of (?:unsigned module|module with unavailable key) is rejected|unsigned module loading is restricted");

  private TroubleProbe() {}

  public static KernelFacts.Trouble read(Host host) {
    TargetPath key =
        KEYS.stream().map(TargetPath::of).filter(host::exists).findFirst().orElse(null);
    // Four bytes of attributes come before the value.
    Fact<Boolean> secureBoot =
        bytes(host, EFI + "efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c")
            .map(value -> value.length() > 4 && value.charAt(4) == 1);
    boolean validationOff =
        bytes(host, EFI + "efivars/MokSBStateRT-605dab50-e046-4300-abb6-3dd810dd8b23")
            .orElse("")
            .endsWith("\1");
    return new KernelFacts.Trouble(
        validationOff ? Fact.of(false) : secureBoot,
        key,
        enrolled(host, key),
        blacklisted(host),
        packages(host),
        log(host));
  }

  private static Fact<Boolean> enrolled(Host host, @Nullable TargetPath key) {
    String certificate = key == null ? null : bytes(host, key.toString()).value();
    if (certificate == null) {
      return Fact.absent();
    }
    Fact<String> list = bytes(host, EFI + "mok-variables/MokListRT");
    list =
        list.isPresent()
            ? list
            : bytes(host, EFI + "efivars/MokListRT-605dab50-e046-4300-abb6-3dd810dd8b23");
    return list.map(keys -> keys.contains(certificate));
  }

  private static Fact<String> bytes(Host host, String file) {
    return RawFiles.tail(host, TargetPath.of(file), SMALL_BYTES);
  }

  private static Map<String, TargetPath> blacklisted(Host host) {
    Pattern line =
        Pattern.compile(
            "(?m)^[ \\t]*(?:blacklist[ \\t]+(nvidia|nouveau)|alias[ \\t]+(nvidia)[ \\t]+off|install[ \\t]+(nvidia)[ \\t]+\\S*/(?:false|true))[ \\t\\r]*$");
    Map<String, TargetPath> files = new TreeMap<>();
    for (String folder : List.of("etc", "lib", "usr/lib")) {
      for (TargetPath file : Glob.expand(host, ROOT, folder + "/modprobe.d/*.conf")) {
        Matcher m = line.matcher(host.readText(file, SMALL_BYTES).orElse(""));
        while (m.find()) {
          files.putIfAbsent(m.group(1) == null ? "nvidia" : m.group(1), file);
        }
      }
    }
    return files;
  }

  private static Map<String, String> packages(Host host) {
    Map<String, String> packages = new TreeMap<>();
    Pattern driver =
        Pattern.compile(
            "Package: (nvidia-(driver|dkms|kernel|open|fabric|headless)|cuda-drivers|linux-modules-nvidia)");
    for (String entry :
        host.readText(TargetPath.of("/var/lib/dpkg/status"), LARGE_BYTES)
            .orElse("")
            .split("\n\n")) {
      if (driver.matcher(entry).lookingAt()) {
        Map<String, String> fields = KeyValues.parse(entry, ':');
        if (fields.getOrDefault("Status", "").endsWith(" installed")) {
          packages.put(requireNonNull(fields.get("Package")), fields.getOrDefault("Version", ""));
        }
      }
    }
    return packages;
  }

  private static Fact<List<String>> log(Host host) {
    TargetPath dmesg = TargetPath.of("/bin/dmesg");
    Fact<String> text = host.isExecutable(dmesg) ? host.run(dmesg, List.of()) : Fact.absent();
    // Most systems let only root read the buffer, and some let a group read the file.
    if (text.orElse("dmesg:").startsWith("dmesg:")) {
      text =
          RawFiles.tail(host, TargetPath.of("/var/log/kern.log"), LOG_TAIL_BYTES)
              .map(all -> all.substring(Math.max(0, all.lastIndexOf("Linux version "))));
    }
    if (text.value() == null) {
      return Fact.unavailable(Reason.DENIED.stored());
    }
    List<String> lines = TELLING.matcher(text.value()).results().map(MatchResult::group).toList();
    return Fact.of(
        List.copyOf(lines.subList(Math.max(0, lines.size() - LINES_KEPT), lines.size())));
  }
}
