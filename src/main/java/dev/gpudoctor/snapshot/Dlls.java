package dev.gpudoctor.snapshot;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a DLL's name tells. */
public final class Dlls {
  public static final String ZLIB = "zlibwapi.dll";

  private static final Pattern VISUAL_CPP =
      Pattern.compile("(?i)(?:msvc[pr]|vcruntime|vcomp|concrt)(1[0124])0(?:_\\w+)?\\.dll");

  private Dlls() {}

  public static boolean isDll(String name) {
    return name.regionMatches(true, name.length() - 4, ".dll", 0, 4);
  }

  /** A name that Windows maps to one of its own files, with no search. */
  public static boolean isApiSet(String name) {
    return name.regionMatches(true, 0, "api-ms-", 0, 7)
        || name.regionMatches(true, 0, "ext-ms-", 0, 7);
  }

  /** The Visual C++ major whose redistributable holds it; null for any other DLL. */
  public static @Nullable Integer visualCpp(String name) {
    Matcher m = VISUAL_CPP.matcher(name);
    return m.matches() ? Integer.valueOf(m.group(1)) : null;
  }

  /** Those that a framework's Python code asks for by name before its first extension. */
  public static List<String> runtimeOf(Installation installation) {
    return Stream.of(installation.facts().getOrDefault("runtimeDlls", "").split(","))
        .filter(Dlls::isDll)
        .toList();
  }
}
