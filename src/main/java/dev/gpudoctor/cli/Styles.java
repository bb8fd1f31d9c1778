package dev.gpudoctor.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gpudoctor.privacy.Redactor;
import dev.gpudoctor.report.Format;
import dev.gpudoctor.report.Style;
import dev.gpudoctor.shell.Shell;
import dev.gpudoctor.snapshot.Os;
import dev.gpudoctor.snapshot.Snapshot;
import java.util.List;
import java.util.Map;

/** Chooses how a result is worded for a destination: what is redacted, the shell, the colours. */
record Styles(Session session, boolean keepNames, boolean verbose) {
  /** Only text on the screen and scripts keep the user's names: all else tends to be passed on. */
  Style of(Snapshot snapshot, Destination destination, boolean script) {
    boolean onScreen = destination.isScreen();
    Map<String, String> variables = session.variables();
    Redactor redactor =
        keepNames || onScreen || (script && destination.format() == Format.TEXT)
            ? new Redactor(snapshot, List.of(), false)
            : Identities.redactor(session, snapshot);
    boolean colour =
        onScreen
            && session.terminal()
            && variables.getOrDefault("NO_COLOR", "").isEmpty()
            && !"dumb".equals(variables.get("TERM"));
    boolean posix = snapshot.os() != Os.WINDOWS;
    boolean fish = onScreen && posix && variables.getOrDefault("SHELL", "").endsWith("/fish");
    boolean console = destination.format() == Format.TEXT && destination.isConsole();
    return new Style(
        session.messages(),
        redactor,
        fish ? Shell.FISH : Shell.usualOn(snapshot.os()),
        verbose,
        colour,
        console && posix ? session.charset() : UTF_8);
  }
}
