package dev.gpudoctor.explain.signature;

import dev.gpudoctor.explain.scan.LooseReader;
import dev.gpudoctor.explain.scan.Passage;
import dev.gpudoctor.explain.scan.Sighting;
import dev.gpudoctor.finding.FindingId;
import dev.gpudoctor.matrix.Basis;
import dev.gpudoctor.matrix.Matrix;
import dev.gpudoctor.text.Text;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A row of signatures.json: a message, and what it may mean.
 *
 * @param name also the key of its title in the signature bundle
 * @param causes finding ids, the likeliest first
 * @param messages the wordings, as {@link Template}s
 * @param parts a loose row's rules, as {@link LooseReader.Rule}s
 * @param phrases what counts as this kind of word, as {@link Phrase}s
 * @param refines rows whose lines are this row's when their first fact matches {@code when}
 * @param near what the squeezed text around a line must hold for this row to take it
 * @param unless what that text must not hold
 * @param reader the comparison that chooses among the causes
 * @param advice the bundle has a fix of its own for it, under {@code NAME.fix}
 * @param misleads the bundle says what the line really means, under {@code NAME.misleads}
 */
public record Signature(
    String name,
    Role role,
    List<String> causes,
    List<String> messages,
    List<String> parts,
    List<String> phrases,
    List<String> refines,
    @Nullable Pattern when,
    @Nullable Pattern near,
    @Nullable Pattern unless,
    @Nullable Reader reader,
    boolean advice,
    boolean misleads,
    Basis basis) {

  /** How much a line says, from the most down. */
  public enum Role {
    /** It names the fault. */
    CAUSE,
    /** It narrows the fault to a few. */
    SIGN,
    /** It follows from any fault, and stands alone only where the log shows no other. */
    SYMPTOM,
    /** Also printed by runs that work: a warning. */
    HINT,
    /** A turn of phrase that many tools share. It counts only where no closer wording does. */
    SHAPE,
    HARMLESS,
    /** The GPU was put to use, which makes the hints harmless. */
    SUCCESS,
    /** It means nothing unless another row refines it. */
    CARRIER,
    /** The program is at fault, which accounts for the symptoms. */
    BUG,
    /** Names for a part of the GPU stack. A loose reading needs one, and a complaint. */
    SUBJECT,
    COMPLAINT,
    /** Any other kind of word that rules name. */
    WORDS;

    public boolean isFault() {
      return compareTo(SHAPE) <= 0;
    }
  }

  /** What data cannot say: comparisons of the numbers in a message. */
  public enum Reader {
    /** Whether a GPU or a compiler target lies above or below what is supported. */
    CAPABILITY,
    /** The line counts only where its two versions differ. */
    DIFFERENT
  }

  public static List<Signature> all(Matrix matrix) {
    return matrix.table("signatures", Signature[].class);
  }

  public List<FindingId> ids() {
    return causes.stream().map(FindingId::find).filter(Objects::nonNull).toList();
  }

  /**
   * How sure the step from the line to its causes is. The row's own grade is that of its wordings,
   * which a log that holds one has confirmed.
   */
  public Basis.Grade conclusion() {
    return basis.cells().getOrDefault("causes", Basis.Grade.SOURCED);
  }

  public boolean suits(Passage around) {
    return (near == null || near.matcher(around.squeezed()).find())
        && (unless == null || !unless.matcher(around.squeezed()).find());
  }

  public boolean takesOver(Sighting sighting, Passage around) {
    return refines.contains(sighting.signature().name())
        && (when == null || when.matcher(sighting.subject().toLowerCase(Locale.ROOT)).matches())
        && suits(around);
  }

  public Text text(String suffix, String subject) {
    return Text.of("signature." + name + suffix, subject);
  }
}
