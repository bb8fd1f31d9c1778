package dev.gpudoctor.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gpudoctor.apply.ActivationHook;
import dev.gpudoctor.apply.Edit;
import dev.gpudoctor.fix.RepairPlan;
import dev.gpudoctor.host.AtomicFile;
import dev.gpudoctor.report.Messages;
import dev.gpudoctor.snapshot.Snapshot;
import dev.gpudoctor.text.InputException;
import dev.gpudoctor.text.Text;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Shows an activation hook, asks, and writes or removes it. */
final class HookDialogue {
  private final Session session;
  private final Messages words;
  private final ActivationHook hook;
  private final Map<String, String> variables;

  HookDialogue(Session session, Messages words, Snapshot snapshot) {
    if (snapshot.environments().size() != 1) {
      throw new InputException(Text.of("apply.one-environment"));
    }
    this.session = session;
    this.words = words;
    this.variables = snapshot.variables();
    this.hook = new ActivationHook(snapshot.environments().get(0), snapshot.machine());
  }

  void apply(RepairPlan plan, boolean agreed) {
    List<Edit> edits = Edit.of(plan.steps(), variables);
    try {
      if (edits.isEmpty() || hook.holds(edits)) {
        session.out().println(words.get(edits.isEmpty() ? "apply.nothing" : "apply.already"));
      } else if (showAndAsk(edits, agreed)) {
        hook.apply(edits);
        session.out().println(words.get("apply.written", hook.activationFiles().values()));
      } else {
        throw new InputException(Text.of("apply.declined"));
      }
    } catch (IOException e) {
      throw unwritable(e);
    }
    if (plan.steps().size() > edits.size()) {
      session.err().println(words.get("plan.other-steps"));
    }
  }

  private boolean showAndAsk(List<Edit> edits, boolean agreed) throws IOException {
    session
        .err()
        .println(words.get("apply.preview", hook.activationFiles().values().iterator().next()));
    hook.preview(edits).forEach(line -> session.err().println("    " + line));
    if (agreed) {
      return true;
    }
    session.err().print(words.get("apply.ask") + " ");
    session.err().flush();
    return String.valueOf(new BufferedReader(new InputStreamReader(session.in(), UTF_8)).readLine())
        .strip()
        .matches("(?i)y|yes");
  }

  void undo() {
    try {
      Set<Path> files = hook.undo();
      session
          .out()
          .println(
              files.isEmpty() ? words.get("apply.no-hook") : words.get("apply.removed", files));
    } catch (IOException e) {
      throw unwritable(e);
    }
  }

  private InputException unwritable(IOException failure) {
    return new InputException(
        Text.of(
            "apply.unwritable",
            failure instanceof AtomicFile.Failure one
                ? one.file()
                : hook.activationFiles().values().iterator().next(),
            AtomicFile.reason(failure)));
  }
}
