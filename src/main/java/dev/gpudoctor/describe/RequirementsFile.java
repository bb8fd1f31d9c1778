package dev.gpudoctor.describe;

import static java.util.Objects.requireNonNull;

import dev.gpudoctor.text.InputException;
import dev.gpudoctor.text.Reason;
import dev.gpudoctor.text.Text;
import dev.gpudoctor.version.Requirement;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads pip's requirements files, and the same lines where other files hold them. */
final class RequirementsFile {
  private static final int MAX_FILES = 100;
  private static final Pattern OPTION = Pattern.compile("(--[a-z-]+|-[a-z])[ =]*(.*)");
  private static final Pattern WHEEL =
      Pattern.compile("(?:^|[/\\\\ ])(\\w+)-(\\d[\\w.!+%]*)-[\\w.-]+\\.whl");
  private static final Pattern NAME = Pattern.compile("[\\w.-]+");

  private final Description description;
  private final Set<Path> seen = new HashSet<>();

  RequirementsFile(Description description) {
    this.description = description;
  }

  void read(SourceFile file) {
    file.logicalLines().forEach(line -> line(file, line.text(), file.at(line.number())));
  }

  void line(SourceFile file, String text, String origin) {
    Matcher option = OPTION.matcher(text);
    if (!option.matches()) {
      requirement(text.split(" --", 2)[0].strip(), origin);
    } else if (List.of("-r", "--requirement").contains(option.group(1))) {
      include(file.folder(), option.group(2).replaceAll("^[\"']|[\"']$", ""), origin);
    } else if (List.of("-c", "--constraint").contains(option.group(1))) {
      description.skipped.put(origin, Reason.CONSTRAINTS.stored());
    } else {
      description.index(option.group(2));
    }
  }

  void include(Path folder, String name, String origin) {
    if (name.contains("://")) {
      description.skipped.put(origin, Reason.REMOTE.stored());
      return;
    }
    Path file = folder.resolve(name.replace('\\', '/'));
    if (!Files.exists(file)) {
      throw new InputException(Text.of("describe.no-include", origin, file));
    }
    if (seen.size() == MAX_FILES) {
      throw new InputException(Text.of("describe.too-many-includes", origin, MAX_FILES));
    }
    if (seen.add(file.toAbsolutePath().normalize())) {
      read(SourceFile.read(description.opening(file)));
    }
  }

  /**
   * A line on a package that we do not judge may be anything; one on a package that we do must be
   * understood.
   */
  void requirement(String text, String origin) {
    Matcher wheel =
        WHEEL.matcher(
            text.endsWith(".whl") || text.contains(".whl#") || text.contains(".whl ") ? text : "");
    String marker = text.contains(";") ? text.substring(text.indexOf(';')) : "";
    Requirement requirement =
        wheel.find()
            ? Requirement.parse(
                wheel.group(1) + "==" + wheel.group(2).replaceAll("(?i)%2B", "+") + marker)
            : TypedValues.requirement(text);
    if (requirement != null) {
      if (description.meets(requirement.marker())) {
        description.add(requirement, origin, false);
      }
      return;
    }
    Matcher name = NAME.matcher(text);
    if (name.lookingAt() && description.matrix().findFramework(name.group()) != null) {
      if (!text.contains("@")) {
        throw new InputException(Text.of("describe.bad-line", origin, text));
      }
      description.add(requireNonNull(Requirement.parse(name.group())), origin, false);
    }
  }
}
