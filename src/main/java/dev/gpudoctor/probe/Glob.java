package dev.gpudoctor.probe;

import dev.gpudoctor.host.Host;
import dev.gpudoctor.model.TargetPath;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** File patterns with {@code *} and {@code ?} inside a component. */
public final class Glob {
  private Glob() {}

  /** The existing paths that match, in the order of their names. */
  public static List<TargetPath> expand(Host host, TargetPath base, String pattern) {
    List<TargetPath> found = List.of(base);
    boolean listed = false;
    for (String part : pattern.split("/")) {
      listed = part.contains("*") || part.contains("?");
      List<TargetPath> next = new ArrayList<>();
      for (TargetPath folder : found) {
        for (String name : listed ? host.list(folder).orElse(List.of()) : List.of(part)) {
          if (!listed || matches(part, 0, name, 0)) {
            next.add(folder.resolve(name));
          }
        }
      }
      Collections.sort(next);
      found = next;
    }
    return listed ? found : found.stream().filter(host::exists).toList();
  }

  private static boolean matches(String pattern, int p, String name, int n) {
    if (p == pattern.length()) {
      return n == name.length();
    }
    char wanted = pattern.charAt(p);
    if (wanted == '*') {
      return matches(pattern, p + 1, name, n)
          || (n < name.length() && matches(pattern, p, name, n + 1));
    }
    return n < name.length()
        && (wanted == '?' || wanted == name.charAt(n))
        && matches(pattern, p + 1, name, n + 1);
  }
}
