package dev.gpudoctor.rules.library;

import static java.util.Objects.requireNonNull;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.analysis.CudnnSet;
import dev.gpudoctor.analysis.Loading;
import dev.gpudoctor.analysis.Stack;
import dev.gpudoctor.analysis.loader.Binding;
import dev.gpudoctor.model.Text;
import dev.gpudoctor.model.Unchecked;
import dev.gpudoctor.model.Version;
import dev.gpudoctor.rules.Rule;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A binding that could not be worked out is "not checked", never a pass. */
final class LibraryUnknown implements Rule {
  @Override
  public List<Unchecked> check(Analysis analysis) {
    List<Unchecked> gaps = new ArrayList<>();
    for (Stack stack : analysis.gpuStacks()) {
      Loading loading = stack.loading();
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
      List<String> key = List.of(stack.key());
      namesByReason.forEach(
          (reason, names) ->
              gaps.add(
                  new Unchecked(
                      Text.of("library.what.names", names, stack.label()),
                      Text.literal(reason),
                      key)));
      loading.gaps().stream()
          .limit(1)
          .forEach(
              reason ->
                  gaps.add(new Unchecked(Text.of("library.what", stack.label()), reason, key)));
      CudnnSet cudnn = loading.cudnn();
      Version built = stack.build().cudnn();
      if (cudnn != null
          && cudnn.version() == null
          && stack.framework().checksCudnn()
          && built != null
          && built.length() > 1) {
        gaps.add(
            new Unchecked(
                Text.of("library.what.cudnn", stack.label()),
                Text.of(
                    "library.cudnn-unversioned", requireNonNull(cudnn.answering().winner()).path()),
                key));
      }
    }
    return gaps;
  }
}
