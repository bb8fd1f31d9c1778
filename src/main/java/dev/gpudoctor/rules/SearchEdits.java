package dev.gpudoctor.rules;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.analysis.loader.Copy;
import dev.gpudoctor.analysis.loader.Source;
import dev.gpudoctor.finding.Action;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The changes of variables that make the loader take another copy. */
public final class SearchEdits {
  private SearchEdits() {}

  /** Takes out the entry that brought this copy in; empty where no variable did. */
  public static List<Action> drop(@Nullable Copy copy) {
    Source source = copy == null ? null : copy.source();
    return source == null || source.variable() == null || source.entry() == null
        ? List.of()
        : List.of(new Action.RemovePath(source.variable(), source.entry()));
  }

  public static Action prefer(Analysis analysis, Copy copy) {
    return new Action.PrependPath(
        analysis.snapshot().os().libraryPathVariable(), copy.path().parent());
  }
}
