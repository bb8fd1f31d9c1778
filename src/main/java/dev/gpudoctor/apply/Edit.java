package dev.gpudoctor.apply;

import dev.gpudoctor.model.Action;
import dev.gpudoctor.model.InputException;
import dev.gpudoctor.model.Text;
import org.jspecify.annotations.Nullable;

/**
 * One change of a variable, as a hook keeps it. It is relative, so that it holds whatever else the
 * variable has at the time. Hooks store these, so the components never change.
 *
 * @param value the folder, the entry or the new value; null to unset
 */
public record Edit(Kind kind, String variable, @Nullable String value) {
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

  /** Null for an action that is no change of a variable. */
  public static @Nullable Edit of(@Nullable Action action) {
    if (action instanceof Action.PrependPath prepend) {
      return new Edit(Kind.PREPEND, prepend.variable(), prepend.folder().toString());
    }
    if (action instanceof Action.RemovePath remove) {
      return new Edit(Kind.REMOVE, remove.variable(), remove.entry());
    }
    return action instanceof Action.SetVariable set
        ? new Edit(Kind.SET, set.variable(), set.value())
        : null;
  }
}
