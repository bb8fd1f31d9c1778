package dev.gpudoctor.apply;

import dev.gpudoctor.finding.Action;
import dev.gpudoctor.finding.Fix;
import dev.gpudoctor.text.InputException;
import dev.gpudoctor.text.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One change of a variable, as a hook keeps it. It is relative, so that it holds whatever else the
 * variable has at the time. Hooks store these, so no component is renamed.
 *
 * @param value the folder, the entry or the new value; null to unset
 * @param faulty the only values that a SET replaces, with {@link #UNSET} for none; empty for all
 */
public record Edit(Kind kind, String variable, @Nullable String value, List<String> faulty) {
  static final String UNSET = "_unset_";

  /** What is done to the variable. */
  public enum Kind {
    PREPEND,
    REMOVE,
    SET
  }

  /** Names go into scripts unquoted, and a report or a hook may come from anywhere. */
  public Edit {
    if (!variable.matches("[A-Za-z_]\\w*")) {
      throw new InputException(Text.of("apply.bad-variable", variable));
    }
  }

  /** The changes of variables among these steps, on a machine that has these variables. */
  public static List<Edit> of(List<Fix.Step> steps, Map<String, String> variables) {
    Map<String, String> values = new HashMap<>(variables);
    List<Edit> edits = new ArrayList<>();
    for (Fix.Step step : steps) {
      if (step.action() instanceof Action.PrependPath prepend) {
        edits.add(
            new Edit(Kind.PREPEND, prepend.variable(), prepend.folder().toString(), List.of()));
      } else if (step.action() instanceof Action.RemovePath remove) {
        edits.add(new Edit(Kind.REMOVE, remove.variable(), remove.entry(), List.of()));
      } else if (step.action() instanceof Action.SetVariable set && !isPath(set.variable())) {
        edits.add(
            new Edit(
                Kind.SET,
                set.variable(),
                set.value(),
                List.of(values.getOrDefault(set.variable(), UNSET))));
        values.put(set.variable(), Objects.requireNonNullElse(set.value(), UNSET));
      }
    }
    return edits;
  }

  /** PATH is the environment manager's: a saved copy would put the environment back on it. */
  static boolean isPath(String variable) {
    return variable.equalsIgnoreCase("PATH");
  }
}
