package dev.gpudoctor.describe;

import static java.util.Objects.requireNonNull;

import dev.gpudoctor.matrix.GpuCatalog;
import dev.gpudoctor.probe.KeyValues;
import dev.gpudoctor.snapshot.Gpu;
import dev.gpudoctor.snapshot.HostCompiler;
import dev.gpudoctor.snapshot.Os;
import dev.gpudoctor.version.Requirement;
import dev.gpudoctor.version.Version;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads the output of {@code python -m torch.utils.collect_env}, also vLLM's copy and one quoted in
 * a mail.
 */
final class CollectEnvFile {
  private static final Pattern NUMBER = Pattern.compile("(?:^|\\) )(\\d+(?:\\.\\d+)+)");
  private static final Pattern CUDNN =
      Pattern.compile("libcudnn\\.so\\.(\\d+(?:\\.\\d+)*)|cudnn\\w*64_(\\d+)\\.dll");
  private static final Pattern GPU = Pattern.compile("GPU \\d+ *: (.+)");

  private CollectEnvFile() {}

  static void read(Description description, SourceFile file) {
    List<String> lines =
        file.text()
            .lines()
            .map(line -> line.replaceFirst("^[>\\s]++", "").stripTrailing())
            .toList();
    Map<String, String> facts = KeyValues.parse(String.join("\n", lines), ':');
    String system =
        (facts.getOrDefault("OS", "") + facts.getOrDefault("Python platform", ""))
            .toLowerCase(Locale.ROOT);
    description.os =
        system.contains("wsl") || system.contains("microsoft-standard")
            ? Os.WSL
            : system.contains("windows")
                    || system.contains("microsoft")
                    || file.text().contains("64_7.dll")
                    || file.text().contains("[MSC v.")
                ? Os.WINDOWS
                : Os.LINUX;
    description.python = number(facts.get("Python version"));
    description.driver = number(facts.get("Nvidia driver version"));
    description.cuda = number(facts.get("CUDA runtime version"));
    Version gcc = description.os == Os.WINDOWS ? null : number(facts.get("GCC version"));
    description.compiler =
        gcc == null ? null : new HostCompiler(HostCompiler.Family.GCC, gcc, null);
    List<String> cudnns =
        CUDNN
            .matcher(file.text())
            .results()
            .map(found -> found.group(1) != null ? found.group(1) : found.group(2))
            .distinct()
            .toList();
    description.cudnn = cudnns.size() == 1 ? Version.parse(cudnns.get(0)) : null;
    for (int i = 0; i < lines.size(); i++) {
      String name = KeyValues.find(GPU, lines.get(i));
      if (name != null) {
        description.gpus.add(
            Gpu.named(
                name, GpuCatalog.sharedCapability(GpuNames.matches(description.matrix(), name))));
      }
      Requirement listed =
          lines.get(i).matches("\\[pip3?] .*")
              ? Requirement.parse(lines.get(i).substring(lines.get(i).indexOf(' ')))
              : null;
      // The heading names the torch that really loads, with its CUDA.
      if (listed != null && !listed.name().equals("torch")) {
        description.add(listed, file.at(i + 1), false);
      }
    }
    Version torch = Version.parse(facts.get("PyTorch version"));
    Version cuda = number(facts.get("CUDA used to build PyTorch"));
    if (torch != null) {
      String flavour =
          cuda != null
              ? "+cu" + cuda.major() + cuda.minor()
              : facts.containsKey("CUDA used to build PyTorch") ? "+cpu" : "";
      description.add(
          requireNonNull(
              Requirement.parse(
                  "torch==" + (flavour.isEmpty() ? torch : torch.withoutLocal() + flavour))),
          file.placeOf("PyTorch version", 1),
          false);
    }
  }

  private static @Nullable Version number(@Nullable String value) {
    return Version.parse(KeyValues.find(NUMBER, value));
  }
}
