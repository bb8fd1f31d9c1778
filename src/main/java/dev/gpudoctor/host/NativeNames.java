package dev.gpudoctor.host;

import dev.gpudoctor.text.RawText;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Carries {@link RawText} to and from the system. The JVM drops the bytes of a name that are not
 * UTF-8, so such a name takes a way round it.
 */
public final class NativeNames {
  private static final boolean POSIX = File.separatorChar == '/';

  private NativeNames() {}

  /** A file URI is the one form in which the JDK takes a name's bytes as they are. */
  public static Path path(String name) {
    boolean lostFolder = !name.startsWith("/") && RawText.isLossy(System.getProperty("user.dir"));
    if (!POSIX || !(RawText.hasBytes(name) || lostFolder) || name.equals("-")) {
      return Path.of(name);
    }
    byte[] whole = RawText.bytes(name.startsWith("/") ? name : workingDirectory() + "/" + name);
    String escaped = HexFormat.of().withPrefix("%").formatHex(whole);
    return Path.of(URI.create("file://" + escaped.replaceAll("(%2f)+", "/")));
  }

  public static String name(Path path) {
    String plain = path.toString();
    if (!POSIX || !RawText.isLossy(plain)) {
      return plain;
    }
    String escaped = Path.of("/").resolve(path).toUri().getRawPath().replace("+", "%2B");
    String whole =
        RawText.of(
            URLDecoder.decode(escaped, StandardCharsets.ISO_8859_1)
                .getBytes(StandardCharsets.ISO_8859_1));
    return whole.substring(
        path.isAbsolute() ? 0 : 1, whole.length() - (whole.endsWith("/") ? 1 : 0));
  }

  /** The names in a folder; null where it cannot be listed. */
  static @Nullable List<String> list(Path folder) throws IOException {
    if (!RawText.isLossy(folder.toString())) {
      // java.io lists in one native call, several times faster than a stream on a cold JVM.
      String[] names = folder.toFile().list();
      if (names == null || !RawText.isLossy(String.join("", names))) {
        return names == null ? null : Arrays.asList(names);
      }
    }
    try (Stream<Path> entries = Files.list(folder)) {
      return entries.map(entry -> name(entry.getFileName())).toList();
    }
  }

  public static String workingDirectory() {
    String plain = System.getProperty("user.dir");
    try {
      return RawText.isLossy(plain)
          ? name(Files.readSymbolicLink(Path.of("/proc/self/cwd")))
          : plain;
    } catch (IOException noProc) {
      return plain;
    }
  }

  /** The arguments of this process, which are the last words of its command line. */
  public static String[] arguments(String[] decoded) {
    List<String> words = RawText.isLossy(String.join("", decoded)) ? own("cmdline") : List.of();
    return words.size() < decoded.length
        ? decoded
        : words.subList(words.size() - decoded.length, words.size()).toArray(String[]::new);
  }

  static Map<String, String> variables() {
    Map<String, String> variables = new HashMap<>(System.getenv());
    if (RawText.isLossy(String.join("", variables.values()))) {
      for (String entry : own("environ")) {
        String[] parts = entry.split("=", 2);
        variables.replace(parts[0], parts[parts.length - 1]);
      }
    }
    return variables;
  }

  private static List<String> own(String file) {
    try {
      List<String> words =
          List.of(RawText.of(Files.readAllBytes(Path.of("/proc/self", file))).split("\0", -1));
      return words.subList(0, words.size() - 1);
    } catch (IOException noProc) {
      return List.of();
    }
  }

  /** A child with exactly these variables. Only a shell can be told to write raw bytes. */
  public static ProcessBuilder child(List<String> command, Map<String, String> variables) {
    ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
    builder.environment().clear();
    builder.environment().putAll(variables);
    StringBuilder script = new StringBuilder();
    variables.forEach(
        (name, value) -> {
          if (RawText.hasBytes(value) && name.matches("[A-Za-z_]\\w*") && POSIX) {
            builder.environment().remove(name);
            script.append("export ").append(name).append('=').append(shellWord(value)).append(';');
          }
        });
    if (script.isEmpty() && !(POSIX && RawText.hasBytes(String.join("", command)))) {
      return builder;
    }
    script.append("exec");
    command.forEach(word -> script.append(' ').append(shellWord(word)));
    return builder.command("/bin/sh", "-c", script.toString());
  }

  private static String shellWord(String text) {
    StringBuilder octal = new StringBuilder();
    for (byte value : RawText.bytes(text)) {
      octal.append('\\').append(Integer.toOctalString(value & 0xff));
    }
    return "\"$(printf '" + octal + "')\"";
  }
}
