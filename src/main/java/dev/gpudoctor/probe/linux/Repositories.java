package dev.gpudoctor.probe.linux;

import dev.gpudoctor.host.Host;
import dev.gpudoctor.probe.Glob;
import dev.gpudoctor.probe.KeyValues;
import dev.gpudoctor.snapshot.Fact;
import dev.gpudoctor.snapshot.TargetPath;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What the package manager knows of NVIDIA's CUDA repository.
 *
 * @param retiredKey the keyring that holds the key retired in 2022, where apt has no newer one
 */
record Repositories(boolean hasNvidia, Fact<TargetPath> retiredKey) {
  private static final TargetPath ETC = TargetPath.of("/etc");
  private static final int MAX_BYTES = 1 << 20;
  private static final String ADDRESS = "/compute/cuda/repos/";
  private static final String RETIRED = "f60f4b3d7fa2af80";
  private static final String CURRENT = "a4b469963bf863cc";

  static Repositories read(Host host) {
    List<String> sources = new ArrayList<>();
    for (String pattern :
        List.of("apt/sources.list", "apt/sources.list.d/*.list", "apt/sources.list.d/*.sources")) {
      for (TargetPath file : Glob.expand(host, ETC, pattern)) {
        String text = host.readText(file, MAX_BYTES).orElse("");
        if (text.contains(ADDRESS)) {
          Stream.of(
                  text.replaceAll("#.*|\r", "")
                      .split(pattern.endsWith(".sources") ? "\n\\s*\n" : "\n"))
              .filter(source -> source.contains(ADDRESS) && !source.contains("Enabled: no"))
              .forEach(sources::add);
        }
      }
    }
    for (String source : sources) {
      Fact<TargetPath> retired = retiredKey(host, source);
      if (!retired.isAbsent()) {
        return new Repositories(true, retired);
      }
    }
    boolean rpm =
        Stream.of("yum.repos.d/cuda*.repo", "zypp/repos.d/cuda*.repo")
            .anyMatch(pattern -> !Glob.expand(host, ETC, pattern).isEmpty());
    return new Repositories(rpm || !sources.isEmpty(), Fact.absent());
  }

  private static Fact<TargetPath> retiredKey(Host host, String source) {
    String own = KeyValues.find(Pattern.compile("(?i)signed-by[=:] *(/[^\\s\\],]+)"), source);
    List<TargetPath> keyrings =
        own != null
            ? List.of(TargetPath.of(own))
            : Stream.of("apt/trusted.gpg", "apt/trusted.gpg.d/*")
                .flatMap(pattern -> Glob.expand(host, ETC, pattern).stream())
                .toList();
    TargetPath retired = null;
    String unread = null;
    for (TargetPath keyring : keyrings) {
      Fact<String> keys = RawFiles.tail(host, keyring, MAX_BYTES).map(Repositories::unarmoured);
      if (holds(keys.orElse(""), CURRENT)) {
        return Fact.absent();
      }
      retired = holds(keys.orElse(""), RETIRED) ? keyring : retired;
      unread = keys.unavailable() != null ? keyring + ": " + keys.unavailable() : unread;
    }
    return unread != null ? Fact.unavailable(unread) : Fact.of(retired);
  }

  /** A key's own signature names its id. */
  private static boolean holds(String keyring, String id) {
    return keyring.contains(new String(HexFormat.of().parseHex(id), StandardCharsets.ISO_8859_1));
  }

  private static String unarmoured(String keyring) {
    StringBuilder bytes = new StringBuilder();
    Matcher block =
        Pattern.compile("(?s)BEGIN PGP PUBLIC KEY BLOCK.*?\\n\\s*\\n([A-Za-z0-9+/\\s]+)")
            .matcher(keyring);
    while (block.find()) {
      String digits = block.group(1).replaceAll("\\s", "");
      bytes.append(
          new String(
              java.util.Base64.getDecoder().decode(digits.substring(0, digits.length() / 4 * 4)),
              StandardCharsets.ISO_8859_1));
    }
    return bytes.isEmpty() ? keyring : bytes.toString();
  }
}
