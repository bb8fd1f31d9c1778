package dev.gpudoctor.report;

import dev.gpudoctor.model.DriverFacts;
import dev.gpudoctor.model.Gpu;
import dev.gpudoctor.model.Os;
import dev.gpudoctor.model.Snapshot;
import dev.gpudoctor.model.TargetPath;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Takes personal data out of text from the examined machine. Names are replaced as whole path
 * components and always in the same way, so a redacted snapshot is judged as the original is.
 */
public final class Redactor {
  /** Stand for the home folder and the user's name in a word that a shell will quote. */
  static final char HOME = '\uFDD0';

  static final char USER = '\uFDD1';

  /** These name no one, and do name folders that the rules know. */
  private static final Pattern IMPERSONAL =
      Pattern.compile(
          "(?i)root|user|admin|ubuntu|debian|nvidia|home|usr|local|opt|etc|bin|include|compat|stubs|targets|versions|envs|shims|(lib|cud|cu\\d|python|torch|jax|cupy|tensorflow|onnxruntime|nv|nccl|cublas|cufft|curand|cusolver|cusparse).*");

  private static final Pattern UUID = Pattern.compile("\\b(GPU|MIG)-([0-9a-fA-F][0-9a-fA-F-]*)");
  private static final Pattern URL_CREDENTIALS = Pattern.compile("(?<=://)[^/\\s@]+@");

  private final boolean enabled;
  private final boolean alreadyRedacted;
  private final String homeVariable;
  private final String userVariable;
  private final @Nullable Pattern home;
  private final @Nullable Pattern user;
  private final List<String> uuids = new ArrayList<>();

  /**
   * @param accounts the user's names, beside the one in the home folder's path
   * @param enabled false keeps names; credentials go regardless
   */
  public Redactor(Snapshot snapshot, Collection<String> accounts, boolean enabled) {
    TargetPath folder = snapshot.machine().home();
    boolean windows = snapshot.os() == Os.WINDOWS;
    this.homeVariable = windows ? TargetPath.WINDOWS_HOME : TargetPath.POSIX_HOME;
    this.userVariable = windows ? "%USERNAME%" : "$USER";
    this.alreadyRedacted = folder != null && folder.toString().equals(homeVariable);
    this.enabled = enabled && !alreadyRedacted;
    Set<String> names = new TreeSet<>(alreadyRedacted ? List.of(userVariable) : accounts);
    if (folder != null && this.enabled) {
      names.add(folder.name());
    }
    names.removeIf(name -> name.isEmpty() || IMPERSONAL.matcher(name).matches());
    int flags = windows ? Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CASE : 0;
    String end = "(?![^/\\\\:;,\\s\"')])";
    boolean active = this.enabled || alreadyRedacted;
    this.home =
        !active || folder == null || folder.equals(folder.parent())
            ? null
            : Pattern.compile(
                "(?<![^:;,=\\s\"'(])" + Pattern.quote(folder.toString()) + end, flags);
    this.user =
        !active || names.isEmpty()
            ? null
            : Pattern.compile(
                "(?<=[/\\\\])(?:"
                    + names.stream().map(Pattern::quote).collect(Collectors.joining("|"))
                    + ")"
                    + end,
                flags);
    DriverFacts driver = snapshot.driver();
    driver.smi().map(DriverFacts.Smi::gpus).orElse(List.of()).forEach(this::enrol);
    driver.answers().orElse(List.of()).forEach(answer -> answer.gpus().forEach(this::enrol));
    driver
        .kernelModule()
        .map(DriverFacts.KernelModule::gpus)
        .orElse(List.of())
        .forEach(this::enrol);
  }

  private void enrol(Gpu gpu) {
    String uuid =
        gpu.uuid() == null
            ? ""
            : gpu.uuid().substring(gpu.uuid().indexOf('-') + 1).toLowerCase(Locale.ROOT);
    if (!uuid.isEmpty() && !uuids.contains(uuid)) {
      uuids.add(uuid);
    }
  }

  public String redact(String text) {
    // A "$HOME" that the user left unexpanded must not turn into the home folder on replay.
    String distinct = enabled && home != null ? text.replace("$HOME", "${HOME}") : text;
    return mark(distinct)
        .replace(String.valueOf(HOME), homeVariable)
        .replace(String.valueOf(USER), userVariable);
  }

  /** Redacts, with markers where a shell must put its variables. */
  String mark(String text) {
    String out = text.replace(HOME, '\uFFFD').replace(USER, '\uFFFD');
    out = out.contains("://") ? URL_CREDENTIALS.matcher(out).replaceAll("REDACTED@") : out;
    out = home == null ? out : home.matcher(out).replaceAll(String.valueOf(HOME));
    out = user == null ? out : user.matcher(out).replaceAll(String.valueOf(USER));
    return enabled && (out.contains("GPU-") || out.contains("MIG-"))
        ? UUID.matcher(out).replaceAll(this::pseudonym)
        : out;
  }

  /** A prefix of one GPU's UUID stays a prefix of that GPU's alone; any other matches none. */
  private String pseudonym(MatchResult match) {
    String given = match.group(2).toLowerCase(Locale.ROOT);
    int[] owners =
        IntStream.range(0, uuids.size()).filter(i -> uuids.get(i).startsWith(given)).toArray();
    String head = owners.length == 1 ? HexFormat.of().toHexDigits(owners[0] + 1) : "ffffffff";
    return match.group(1)
        + "-"
        + head
        + (given.length() > head.length() ? "-0000-0000-0000-000000000000" : "");
  }
}
