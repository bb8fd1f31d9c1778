package dev.gpudoctor.describe;

import dev.gpudoctor.text.Reason;
import dev.gpudoctor.version.Version;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads a Dockerfile: the CUDA, cuDNN and Python of its base image, and its install lines. Only the
 * last stage's chain counts.
 */
final class DockerFile {
  private static final Pattern VARIABLE = Pattern.compile("\\$\\{(\\w+)(?::-([^}]*))?}|\\$(\\w+)");
  private static final Pattern WORD =
      Pattern.compile("(?:\"[^\"]*+\"|'[^']*+'|[^\\s\"';&|])++|[;&|]++");
  private static final Pattern CUDA_IMAGE =
      Pattern.compile(
          "(?:nvidia/cuda(?:gl)?:|-cuda)(\\d+\\.\\d+(?:\\.\\d+)?)(?:-cudnn(\\d*))?(-base)?");
  private static final Pattern FRAMEWORK_IMAGE =
      Pattern.compile(
          "(?:^|/)(pytorch|tensorflow)/\\1:(\\d[\\d.]*\\d)(?:-cuda(\\d+)\\.(\\d)|(-gpu))?");
  private static final Pattern PYTHON = Pattern.compile("(?:^|/)python:?(\\d\\.\\d+)");
  private static final Set<String> OPTIONS_WITH_VALUE =
      Set.of(
          "-c",
          "--channel",
          "-n",
          "--name",
          "-p",
          "--prefix",
          "--python",
          "-t",
          "--target",
          "-e",
          "--file");
  private static final Set<String> INDEX_OPTIONS =
      Set.of("-i", "--index-url", "--extra-index-url", "-f", "--find-links", "--index");
  private static final int MAX_EXPANDED_CHARS = 1 << 16;

  private final Description description;
  private final SourceFile file;
  private final Map<String, String> variables = new HashMap<>();
  private final Map<String, String> copied = new HashMap<>();

  DockerFile(Description description, SourceFile file) {
    this.description = description;
    this.file = file;
  }

  void read() {
    Map<String, List<SourceFile.Line>> stages = new HashMap<>();
    List<SourceFile.Line> stage = new ArrayList<>();
    for (SourceFile.Line raw : file.logicalLines()) {
      SourceFile.Line line = new SourceFile.Line(raw.number(), expand(raw.text()));
      List<String> words = words(line.text());
      String instruction = words.isEmpty() ? "" : words.get(0).toUpperCase(Locale.ROOT);
      if (instruction.equals("ARG") || instruction.equals("ENV")) {
        define(words);
      } else if (instruction.equals("FROM")) {
        stage = new ArrayList<>(stages.getOrDefault(image(words), List.of(line)));
        stages.put(words.get(words.size() - 1), stage);
      } else {
        stage.add(line);
      }
    }
    stage.forEach(this::follow);
  }

  private void follow(SourceFile.Line line) {
    List<String> words = words(line.text());
    switch (words.isEmpty() ? "" : words.get(0).toUpperCase(Locale.ROOT)) {
      case "FROM" -> base(image(words), file.at(line.number()));
      case "COPY", "ADD" ->
          words.forEach(
              word -> copied.putIfAbsent(word.substring(word.lastIndexOf('/') + 1), word));
      case "RUN" -> run(words, line.number());
      default -> {}
    }
  }

  private static String image(List<String> words) {
    return words.stream().skip(1).filter(word -> !word.startsWith("--")).findFirst().orElse("");
  }

  private void define(List<String> words) {
    if (words.size() == 3 && !words.get(1).contains("=")) {
      variables.put(words.get(1), words.get(2));
    }
    words.stream()
        .filter(word -> word.contains("="))
        .forEach(
            word ->
                variables.put(
                    word.substring(0, word.indexOf('=')), word.substring(word.indexOf('=') + 1)));
  }

  private String expand(String text) {
    String expanded =
        VARIABLE
            .matcher(text)
            .replaceAll(
                use ->
                    Matcher.quoteReplacement(
                        variables.getOrDefault(
                            use.group(1) != null ? use.group(1) : use.group(3),
                            Objects.requireNonNullElse(use.group(2), use.group()))));
    return expanded.length() > MAX_EXPANDED_CHARS ? text : expanded;
  }

  private static List<String> words(String line) {
    return WORD.matcher(line).results().map(word -> word.group().replaceAll("[\"']", "")).toList();
  }

  private void base(String image, String origin) {
    Matcher cuda = CUDA_IMAGE.matcher(image);
    Matcher framework = FRAMEWORK_IMAGE.matcher(image);
    Matcher python = PYTHON.matcher(image);
    if (framework.find()) {
      // These images bring the libraries that their framework needs.
      String flavour =
          framework.group(3) != null ? "+cu" + framework.group(3) + framework.group(4) : "";
      boolean cpu = framework.group(1).equals("tensorflow") && framework.group(5) == null;
      CondaFile.add(
          description,
          framework.group(1) + (cpu ? "-cpu" : "") + "==" + framework.group(2) + flavour,
          origin);
    } else if (cuda.find() && cuda.group(3) == null) {
      description.cuda = Version.of(cuda.group(1));
      // The tags lost cuDNN's major when it became 9.
      description.cudnn =
          cuda.group(2) == null ? null : Version.of(cuda.group(2).isEmpty() ? "9" : cuda.group(2));
    } else if (python.find()) {
      description.python = Version.of(python.group(1));
    }
  }

  private void run(List<String> words, int line) {
    String tool = "";
    boolean installing = false;
    for (int i = 1; i < words.size(); i++) {
      String word = words.get(i);
      String next = i + 1 < words.size() ? words.get(i + 1) : "";
      if (word.matches("[;&|]+")) {
        tool = "";
        installing = false;
      } else if (!installing) {
        tool = word.matches("(.*/)?(pip[\\d.]*|uv|conda|mamba|micromamba)") ? word : tool;
        installing = !tool.isEmpty() && List.of("install", "create", "add").contains(word);
      } else if (word.equals("-r") || word.equals("--requirement")) {
        requirements(next, file.placeOf(next, line));
        i++;
      } else if (word.startsWith("-")) {
        boolean index = INDEX_OPTIONS.contains(word);
        description.index(index ? next : word);
        i += index || OPTIONS_WITH_VALUE.contains(word) ? 1 : 0;
      } else if (word.contains("$")) {
        description.skipped.put(file.at(line), Reason.UNSET_VARIABLE.stored(word));
      } else if (tool.endsWith("conda") || tool.endsWith("mamba")) {
        CondaFile.add(description, word, file.placeOf(word, line));
      } else {
        new RequirementsFile(description).requirement(word, file.placeOf(word, line));
      }
    }
  }

  /** The path is one inside the image; the file is looked for where COPY took it from. */
  private void requirements(String path, String origin) {
    String name = path.substring(path.lastIndexOf('/') + 1);
    for (String candidate : List.of(copied.getOrDefault(name, name), path, name)) {
      if (!candidate.startsWith("/") && Files.isRegularFile(file.folder().resolve(candidate))) {
        new RequirementsFile(description).include(file.folder(), candidate, origin);
        return;
      }
    }
    description.skipped.put(origin, Reason.NOT_BESIDE.stored(name));
  }
}
