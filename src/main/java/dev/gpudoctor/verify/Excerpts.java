package dev.gpudoctor.verify;

import dev.gpudoctor.explain.scan.LogReader;
import dev.gpudoctor.matrix.Matrix;
import dev.gpudoctor.text.Quote;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** Finds the parts of a program's complaint that are known to hold nothing of the user's. */
record Excerpts(Matrix matrix) {
  /** The kind of an exception, and the names of CUDA's results. */
  private static final Pattern CODES =
      Pattern.compile(
          "^\\w{0,40}(?:Error|Exception|Warning)(?=:)|\\b(?:CU[A-Z]{2,8}_(?:STATUS|ERROR)_[A-Z_]{2,60}|cudaError[A-Za-z]{2,60}|RESOURCE_EXHAUSTED)\\b");

  Quote of(String line) {
    Set<String> known = new LinkedHashSet<>();
    LogReader.read(line, matrix).sightings().forEach(each -> known.add(each.quote().recognised()));
    List<String> parts = new ArrayList<>(known);
    CODES
        .matcher(line)
        .results()
        .filter(code -> known.stream().noneMatch(each -> each.contains(code.group())))
        .forEach(code -> parts.add(code.start() == 0 ? 0 : parts.size(), code.group()));
    String recognised = String.join(" ... ", parts);
    return new Quote(line, recognised.equals(line) ? line : (recognised + " ...").strip());
  }
}
