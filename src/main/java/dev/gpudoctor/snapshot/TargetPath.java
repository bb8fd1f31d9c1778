package dev.gpudoctor.snapshot;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A path on the examined machine, which need not be this one. It is text with the rules of its own
 * system: Windows paths use backslashes and compare without case. A redacted report's paths start
 * with {@code $HOME} or {@code %USERPROFILE%}, which count as absolute.
 */
public final class TargetPath implements Comparable<TargetPath> {
  public static final String POSIX_HOME = "$HOME";
  public static final String WINDOWS_HOME = "%USERPROFILE%";

  private final String text;
  private final boolean windows;
  private final String key;

  private TargetPath(String text, boolean windows) {
    this.text = text;
    this.windows = windows;
    this.key = windows ? text.toLowerCase(Locale.ROOT) : text;
  }

  @JsonCreator
  public static TargetPath of(String text) {
    boolean windows =
        text.startsWith("\\\\")
            || text.startsWith(WINDOWS_HOME)
            || (text.length() >= 2 && text.charAt(1) == ':' && Character.isLetter(text.charAt(0)));
    String path = windows ? text.replace('/', '\\') : text;
    int end = path.length();
    while (end > (windows ? 3 : 1) && path.charAt(end - 1) == (windows ? '\\' : '/')) {
      end--;
    }
    return new TargetPath(path.substring(0, end), windows);
  }

  public boolean isWindows() {
    return windows;
  }

  public boolean isAbsolute() {
    return windows || text.startsWith("/") || text.equals(POSIX_HOME) || text.startsWith("$HOME/");
  }

  private char separator() {
    return windows ? '\\' : '/';
  }

  /** The other path where it is absolute, else that path below this one. */
  public TargetPath resolve(String other) {
    TargetPath path = of(other);
    if (path.isAbsolute()) {
      return path;
    }
    return of(text.endsWith(String.valueOf(separator())) ? text + other : text + '/' + other);
  }

  public String name() {
    return text.substring(text.lastIndexOf(separator()) + 1);
  }

  /** The root is its own parent. */
  public TargetPath parent() {
    int cut = text.lastIndexOf(separator());
    return cut < 0 ? this : of(text.substring(0, cut + 1));
  }

  /** Whether this is the folder or lies below it, by whole components. */
  public boolean isWithin(TargetPath folder) {
    int length = folder.key.length();
    return key.startsWith(folder.key)
        && (key.length() == length
            || key.charAt(length) == separator()
            || folder.key.endsWith(String.valueOf(separator())));
  }

  /** Without {@code .} and {@code ..}; the same place only where no link precedes a {@code ..}. */
  public TargetPath normalized() {
    if (!windows && text.startsWith("/") && !text.contains("/.") && !text.contains("//")) {
      return this;
    }
    List<String> kept = new ArrayList<>();
    for (String part : text.replace(separator(), '/').split("/", -1)) {
      if (kept.isEmpty() || !(part.isEmpty() || part.equals(".") || part.equals(".."))) {
        kept.add(part);
      } else if (part.equals("..") && kept.size() > 1) {
        kept.remove(kept.size() - 1);
      }
    }
    String joined = String.join("/", kept);
    return text.startsWith("\\\\") ? of("\\\\" + joined.substring(1)) : of(joined + "/");
  }

  @Override
  public int compareTo(TargetPath other) {
    return key.compareTo(other.key);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof TargetPath path && key.equals(path.key);
  }

  @Override
  public int hashCode() {
    return key.hashCode();
  }

  @JsonValue
  @Override
  public String toString() {
    return text;
  }
}
