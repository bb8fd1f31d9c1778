package dev.gpudoctor.verify;

import dev.gpudoctor.analysis.loader.Binding;
import dev.gpudoctor.analysis.program.Stack;
import dev.gpudoctor.matrix.LibraryCatalog;
import dev.gpudoctor.snapshot.TargetPath;
import dev.gpudoctor.text.Text;
import dev.gpudoctor.version.Version;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A library for which a framework loaded another file than the loader model predicted.
 *
 * @param predicted null where the model expected that none would be found
 */
public record Misprediction(
    Stack stack, String name, @Nullable TargetPath predicted, TargetPath loaded) {

  static List<Misprediction> in(List<Measurement> frameworks) {
    Set<Misprediction> surprises = new LinkedHashSet<>();
    for (Measurement run : frameworks) {
      Stack stack = run.users().get(0);
      for (Binding binding : stack.loading().bindings()) {
        List<TargetPath> namesakes =
            run.loaded().stream().filter(file -> answersTo(file, binding)).toList();
        TargetPath predicted = binding.winner() == null ? null : binding.winner().real();
        // A second copy opened by its full path is mapped too, but only one of them answers.
        if (!namesakes.isEmpty()
            && binding.unknown() == null
            && namesakes.stream().noneMatch(file -> file.equals(predicted))) {
          surprises.add(new Misprediction(stack, binding.name(), predicted, namesakes.get(0)));
        }
      }
    }
    return List.copyOf(surprises);
  }

  /** Another major is another library; only the driver's file is numbered apart from its name. */
  private static boolean answersTo(TargetPath file, Binding binding) {
    Version asked = LibraryCatalog.suffix(binding.name());
    Version found = LibraryCatalog.suffix(file.name());
    String stem = LibraryCatalog.stem(file.name());
    return stem.equalsIgnoreCase(LibraryCatalog.stem(binding.name()))
        && (asked == null
            || found == null
            || asked.major() == found.major()
            || stem.equals("libcuda"));
  }

  boolean concerns(String fileName) {
    return LibraryCatalog.stem(fileName).equalsIgnoreCase(LibraryCatalog.stem(name));
  }

  public Text describe() {
    return predicted == null
        ? Text.of("verify.surprise.unforeseen", loaded)
        : Text.of("verify.surprise", loaded, predicted);
  }
}
