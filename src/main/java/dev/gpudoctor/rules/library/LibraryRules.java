package dev.gpudoctor.rules.library;

import dev.gpudoctor.rules.Rule;
import java.util.List;

/** The rules on the files that a framework's libraries resolve to. */
public final class LibraryRules {
  private LibraryRules() {}

  public static List<Rule> all() {
    return List.of(
        new LibraryShadowed(),
        new LibraryDamaged(),
        new LibraryNotOnPath(),
        new LibraryMissing(),
        new LoaderRefuses(),
        new LibraryTooOld(),
        new CudnnMismatch(),
        new LibraryUnknown());
  }
}
