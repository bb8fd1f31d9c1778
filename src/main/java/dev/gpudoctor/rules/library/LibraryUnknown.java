package dev.gpudoctor.rules.library;

import static java.util.Objects.requireNonNull;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.analysis.cudnn.CudnnRange;
import dev.gpudoctor.analysis.cudnn.CudnnSet;
import dev.gpudoctor.analysis.loader.Binding;
import dev.gpudoctor.analysis.program.Loading;
import dev.gpudoctor.analysis.program.Program;
import dev.gpudoctor.finding.Link;
import dev.gpudoctor.finding.Unchecked;
import dev.gpudoctor.rules.Rule;
import dev.gpudoctor.text.Reason;
import dev.gpudoctor.text.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A binding that could not be worked out is "not checked", never a pass. */
final class LibraryUnknown implements Rule {
  @Override
  public List<Unchecked> check(Analysis analysis) {
    List<Unchecked> gaps = new ArrayList<>();
    for (Program program : analysis.gpuPrograms()) {
      Loading loading = program.loading();
      Map<String, List<String>> namesByReason = new LinkedHashMap<>();
      for (Binding binding : loading.bindings()) {
        if (binding.unknown() != null
            && binding.need().isRequired()
            && !(analysis.snapshot().isDescribed() && analysis.driver().isLibrary(binding))) {
          namesByReason
              .computeIfAbsent(binding.unknown(), unused -> new ArrayList<>())
              .add(binding.name());
        }
      }
      List<String> key = List.of(program.key());
      namesByReason.forEach(
          (reason, names) ->
              gaps.add(
                  new Unchecked(
                      Text.of("library.what.names", names, program.label()),
                      Reason.text(reason),
                      Link.LIBRARIES,
                      key)));
      loading.gaps().stream()
          .limit(1)
          .forEach(
              reason ->
                  gaps.add(
                      new Unchecked(
                          Text.of("library.what", program.label()), reason, Link.LIBRARIES, key)));
      CudnnSet cudnn = loading.cudnn();
      CudnnRange range = program.checkedCudnn();
      if (cudnn != null && cudnn.version() == null && range != null && range.built().length() > 1) {
        gaps.add(
            new Unchecked(
                Text.of("library.what.cudnn", program.label()),
                Text.of(
                    "library.cudnn-unversioned", requireNonNull(cudnn.answering().winner()).path()),
                Link.LIBRARIES,
                key));
      }
    }
    return gaps;
  }
}
