package dev.gpudoctor.fix;

import static java.util.Objects.requireNonNull;

import dev.gpudoctor.matrix.Framework;
import dev.gpudoctor.matrix.Release;
import dev.gpudoctor.model.Os;
import dev.gpudoctor.model.Requirement;
import dev.gpudoctor.model.Specifier;
import dev.gpudoctor.model.Version;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A framework that a plan must hold.
 *
 * @param flavour the one asked for, such as "cu126"; null for any
 */
public record Wanted(
    Framework framework, Specifier versions, @Nullable String flavour, String typed) {
  private static final Pattern FLAVOUR = Pattern.compile("\\+(cu\\d+)|[-\\[](cuda\\d+x?)");

  public static Wanted of(Framework framework, Requirement requirement) {
    Matcher m = FLAVOUR.matcher(requirement.spec());
    String flavour = !m.find() ? null : m.group(1) != null ? m.group(1) : m.group(2);
    return new Wanted(framework, requirement.versions(), flavour, requirement.spec());
  }

  Wanted unpinned() {
    return new Wanted(framework, Specifier.of(""), null, framework.name());
  }

  boolean isPinned() {
    return flavour != null || !versions.toString().isEmpty();
  }

  /**
   * The builds that meet it, in the matrix's order. Known-bad ones count only where it leaves no
   * other.
   */
  List<Choice> choices(Os os) {
    Version pinned = versions.pinned();
    List<Choice> choices = new ArrayList<>();
    for (Release row : framework.releases()) {
      boolean named = pinned != null && pinned.length() > 2 && pinned.isIn(row.version());
      // People write "2.5" for the series; pip would take it for 2.5.0 alone.
      boolean meets =
          named
              || versions.allowsSomeOf(row.version())
              || (pinned != null && pinned.length() < 3 && row.version().isIn(pinned));
      if (meets
          && row.os() == os.builds()
          && row.gpu()
          && (flavour == null || flavour.equals(row.flavour()))) {
        choices.add(
            new Choice(
                framework, row, named ? requireNonNull(pinned).withoutLocal() : row.version()));
      }
    }
    List<Choice> good = choices.stream().filter(choice -> choice.row().avoid() == null).toList();
    return good.isEmpty() ? choices : good;
  }
}
