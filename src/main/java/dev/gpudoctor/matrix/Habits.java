package dev.gpudoctor.matrix;

import dev.gpudoctor.model.Version;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * How frameworks meet the machine around them: {@code habits.json}, described in docs/settings.md.
 */
public final class Habits {
  /**
   * One framework.
   *
   * @param extensionSigns names in site-packages which show that CUDA extensions are built for it
   * @param xlaFrom the release from which ordinary GPU work goes through XLA
   * @param rootVariable a variable that names a toolkit for XLA
   * @param profilerOpensCupti whether its profiler leaves finding CUPTI to the loader
   * @param growth the setting that makes it take memory on demand
   * @param fraction the setting that caps its memory
   */
  public record Row(
      String framework,
      List<String> extensionSigns,
      @Nullable Version xlaFrom,
      @Nullable String rootVariable,
      boolean profilerOpensCupti,
      @Nullable String growth,
      String fraction,
      List<Value> values) {}

  /**
   * The values of a variable that the framework understands.
   *
   * @param fatal whether any other stops it; else it is ignored
   * @param corrections for a pattern over the whole value, what the user meant
   * @param excludes a variable that may not be set beside it
   */
  public record Value(
      String variable,
      Pattern valid,
      boolean fatal,
      String example,
      Map<String, String> corrections,
      @Nullable String excludes) {}

  private Habits() {}

  public static List<Row> all(Matrix matrix) {
    return matrix.table("habits", Row[].class);
  }

  public static @Nullable Row of(Matrix matrix, String framework) {
    return all(matrix).stream()
        .filter(row -> row.framework().equals(framework))
        .findFirst()
        .orElse(null);
  }
}
