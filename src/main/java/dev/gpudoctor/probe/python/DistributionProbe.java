package dev.gpudoctor.probe.python;

import dev.gpudoctor.host.Host;
import dev.gpudoctor.matrix.Framework;
import dev.gpudoctor.matrix.Matrix;
import dev.gpudoctor.probe.KeyValues;
import dev.gpudoctor.snapshot.Distribution;
import dev.gpudoctor.snapshot.Fact;
import dev.gpudoctor.snapshot.PythonEnvironment;
import dev.gpudoctor.snapshot.TargetPath;
import dev.gpudoctor.version.Requirement;
import dev.gpudoctor.version.Version;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The installed distributions and conda packages that we judge, from their metadata folders. */
final class DistributionProbe {
  private static final int MAX_METADATA_BYTES = 32 << 10;
  private static final Pattern CONDA_DEPENDS = Pattern.compile("\"depends\"\\s*:\\s*\\[([^]]*)");

  private static final Pattern CONDA_CHANNEL =
      Pattern.compile(
          "\"channel\"\\s*:\\s*\"([^\"<-][^\"]*?)(?:/(?:noarch|(?:linux|win)-\\w+))?/?\"");

  /** Only an archive has one file that can be installed again. */
  private static final Pattern ARCHIVE_ADDRESS =
      Pattern.compile("(?s)\\A(?=.*\"archive_info\").*\"url\"\\s*:\\s*\"(\\w+://[^\"]+)\"");

  private final Host host;
  private final List<Framework> frameworks;
  private final Set<String> companions = new HashSet<>();
  private final Set<String> others =
      new HashSet<>(List.of("numpy", "protobuf", "cuda-toolkit", "cuda-pathfinder"));
  private final Set<String> condaNames =
      new HashSet<>(List.of("cuda-version", "cuda-nvcc", "python", "numpy", "protobuf"));

  DistributionProbe(Host host, Matrix matrix) {
    this.host = host;
    this.frameworks = matrix.frameworks();
    for (Framework framework : frameworks) {
      framework.companions().forEach(companion -> companions.add(companion.distribution()));
      framework.conflicts().forEach(conflict -> others.add(conflict.distribution()));
      others.addAll(framework.needs().keySet());
      condaNames.addAll(framework.conda());
    }
    condaNames.addAll(companions);
    matrix.libraries().all().forEach(library -> condaNames.addAll(library.conda()));
  }

  /** Every distribution that these listings of package folders show. */
  static Set<String> namesIn(Collection<List<String>> listings) {
    Set<String> names = new HashSet<>();
    for (List<String> listing : listings) {
      for (String entry : listing) {
        if (entry.endsWith("-info")) {
          names.add(
              Requirement.normalize(
                  entry.substring(0, Math.max(0, entry.lastIndexOf('.'))).split("-", 2)[0]));
        }
      }
    }
    return names;
  }

  List<Distribution> in(TargetPath site, List<String> names, Set<String> present) {
    List<Distribution> found = new ArrayList<>();
    for (String entry : names) {
      if (!entry.endsWith(".dist-info") && !entry.endsWith(".egg-info")) {
        continue;
      }
      String[] parts = entry.substring(0, entry.lastIndexOf('.')).split("-");
      String name = Requirement.normalize(parts[0]);
      Version version = parts.length > 1 && isJudged(name) ? Version.parse(parts[1]) : null;
      if (version != null) {
        found.add(
            hasOwnNeeds(name)
                ? withMetadata(name, version, site, site.resolve(entry), present)
                : Distribution.of(name, version, site));
      }
    }
    found.sort(
        Comparator.comparing(Distribution::name)
            .thenComparing(Distribution::version, Comparator.reverseOrder()));
    return found;
  }

  private boolean isJudged(String name) {
    return name.startsWith("nvidia-") || others.contains(name) || hasOwnNeeds(name);
  }

  private boolean hasOwnNeeds(String name) {
    if (companions.contains(name) || name.equals("cuda-toolkit")) {
      return true;
    }
    for (Framework framework : frameworks) {
      if (framework.owns(name)) {
        return true;
      }
    }
    return false;
  }

  private Distribution withMetadata(
      String name, Version version, TargetPath site, TargetPath folder, Set<String> present) {
    Fact<String> read =
        host.readText(
            folder.resolve(folder.name().endsWith(".egg-info") ? "PKG-INFO" : "METADATA"),
            MAX_METADATA_BYTES);
    String metadata = read.orElse("");
    List<String> requires = new ArrayList<>();
    for (String line : values(metadata, "Requires-Dist:")) {
      Requirement requirement = Requirement.parse(line);
      // cuda-toolkit repeats each pin under "all".
      if (requirement != null
          && (isJudged(requirement.name())
              || (!requirement.isOptional() && !present.contains(requirement.name())))
          && !requirement.marker().replace('\'', '"').contains("\"all\"")) {
        requires.add(line);
      }
    }
    Requirement python =
        values(metadata, "Requires-Python:").stream()
            .findFirst()
            .map(spec -> Requirement.parse("python" + spec))
            .orElse(null);
    String installer = text(folder, "INSTALLER").strip();
    return new Distribution(
        name,
        version,
        site,
        installer.isEmpty() ? null : installer,
        python == null ? null : python.versions(),
        requires,
        values(text(folder, "WHEEL"), "Tag:"),
        read.unavailable(),
        KeyValues.find(ARCHIVE_ADDRESS, text(folder, "direct_url.json")));
  }

  private String text(TargetPath folder, String file) {
    return host.readText(folder.resolve(file), MAX_METADATA_BYTES).orElse("");
  }

  /** The values of a header that may repeat. The headers end at the first empty line. */
  private static List<String> values(String metadata, String header) {
    return metadata
        .lines()
        .takeWhile(line -> !line.isEmpty())
        .filter(line -> line.startsWith(header))
        .map(line -> line.substring(header.length()).strip())
        .toList();
  }

  List<PythonEnvironment.CondaPackage> condaPackages(TargetPath prefix) {
    List<PythonEnvironment.CondaPackage> found = new ArrayList<>();
    for (String entry : new TreeSet<>(host.list(prefix.resolve("conda-meta")).orElse(List.of()))) {
      int build = entry.lastIndexOf('-');
      int version = entry.lastIndexOf('-', build - 1);
      if (entry.endsWith(".json")
          && version > 0
          && condaNames.contains(entry.substring(0, version))) {
        String name = entry.substring(0, version);
        boolean isFramework =
            frameworks.stream().anyMatch(framework -> framework.conda().contains(name));
        String record = text(prefix.resolve("conda-meta"), entry);
        found.add(
            new PythonEnvironment.CondaPackage(
                name,
                entry.substring(version + 1, build),
                entry.substring(build + 1, entry.length() - ".json".length()),
                isFramework ? nvidiaDependencies(record) : List.of(),
                KeyValues.find(CONDA_CHANNEL, record)));
      }
    }
    return found;
  }

  /** The list comes before the megabytes of file names, so the record's start is enough. */
  private static List<String> nvidiaDependencies(String recordStart) {
    String list = Objects.requireNonNullElse(KeyValues.find(CONDA_DEPENDS, recordStart), "");
    return Stream.of(list.split("\""))
        .filter(item -> item.startsWith("cud") || item.startsWith("libcu"))
        .toList();
  }
}
