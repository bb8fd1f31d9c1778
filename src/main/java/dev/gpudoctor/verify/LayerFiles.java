package dev.gpudoctor.verify;

import static java.util.Objects.requireNonNull;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.analysis.loader.Binding;
import dev.gpudoctor.analysis.loader.Copy;
import dev.gpudoctor.analysis.loader.ProcessImage;
import dev.gpudoctor.analysis.program.Loading;
import dev.gpudoctor.analysis.program.Stack;
import dev.gpudoctor.matrix.Library;
import dev.gpudoctor.matrix.LibraryCatalog;
import dev.gpudoctor.matrix.LoadStep;
import dev.gpudoctor.snapshot.TargetPath;
import dev.gpudoctor.snapshot.Toolkit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The files for layers 1 to 5: those that a framework will load, or the system's. In each list the
 * library itself is last, after what it needs; an empty list means that there is none.
 *
 * @param user null for the system's
 */
record LayerFiles(@Nullable Stack user, List<Part> driver, List<Part> cublas, List<Part> cudnn) {
  /** A file as the loader spells it, and the file behind any link. */
  record Part(TargetPath path, TargetPath real) {
    static Part of(Copy copy) {
      return new Part(copy.path(), copy.real());
    }

    String stem() {
      return LibraryCatalog.stem(path.name());
    }
  }

  private static final String CUBLAS = "cublas";

  /** Those with a cuDNN come first, so that one process can do most of the work. */
  static List<LayerFiles> of(Analysis analysis) {
    List<LayerFiles> supplies = new ArrayList<>();
    for (Stack stack : analysis.gpuStacks()) {
      Loading loading = stack.loading();
      supplies.add(
          new LayerFiles(
              stack,
              driver(analysis, loading.library(Library.DRIVER)),
              withNeeds(analysis, loading.bindings(), loading.library(CUBLAS)),
              withNeeds(analysis, loading.bindings(), loading.library(Library.CUDNN))));
    }
    supplies.sort(Comparator.comparing(supply -> supply.cudnn().isEmpty()));
    LayerFiles system =
        new LayerFiles(
            null,
            driver(analysis, null),
            system(analysis, CUBLAS),
            system(analysis, Library.CUDNN));
    if (supplies.isEmpty() || !system.cublas().isEmpty() || !system.cudnn().isEmpty()) {
      supplies.add(system);
    }
    return supplies;
  }

  /** Where the model names no file, the real loader chooses by name. */
  private static List<Part> driver(Analysis analysis, @Nullable Binding own) {
    Binding binding = own != null && own.winner() != null ? own : analysis.driver().library();
    Copy winner = binding.winner();
    TargetPath name = TargetPath.of(binding.name());
    return List.of(winner == null ? new Part(name, name) : Part.of(winner));
  }

  /**
   * Where no framework asks for it: the newest that the loader finds, else the active toolkit's.
   */
  private static List<Part> system(Analysis analysis, String key) {
    if (analysis.gpuStacks().stream().anyMatch(stack -> stack.loading().library(key) != null)) {
      return List.of();
    }
    String stem = analysis.matrix().libraries().byKey(key).stem();
    List<Copy> copies =
        new ArrayList<>(
            analysis
                .folders()
                .everywhere(
                    name ->
                        LibraryCatalog.stem(name).equals(stem)
                            && LibraryCatalog.suffix(name) != null));
    copies.removeIf(copy -> copy.binary().stub());
    copies.sort(
        Comparator.comparing(
                (Copy copy) -> -requireNonNull(LibraryCatalog.suffix(copy.path().name())).major())
            .thenComparing(copy -> copy.path().name()));
    ProcessImage process = analysis.start(null);
    for (Copy copy : copies) {
      process.open(List.of(copy.path().name()), null, LoadStep.Need.GPU);
      Binding binding = process.binding(copy.path().name());
      if (binding != null && binding.winner() != null) {
        return withNeeds(analysis, process.bindings(), binding);
      }
    }
    Toolkit toolkit = analysis.snapshot().activeToolkit();
    return copies.stream()
        .filter(copy -> toolkit != null && copy.real().isWithin(toolkit.root()))
        .limit(1)
        .map(Part::of)
        .toList();
  }

  private static List<Part> withNeeds(
      Analysis analysis, Collection<Binding> bindings, @Nullable Binding library) {
    Copy main = library == null ? null : library.winner();
    if (main == null) {
      return List.of();
    }
    Map<String, Copy> nvidia = new LinkedHashMap<>();
    for (Binding binding : bindings) {
      if (binding.winner() != null
          && analysis.matrix().libraries().ofFile(binding.name()) != null) {
        nvidia.put(binding.name(), binding.winner());
      }
    }
    // cuDNN opens its parts and cuBLASLt by name as it runs, and must meet the framework's copies.
    List<Copy> wanted = new ArrayList<>();
    if (Part.of(main).stem().equals("libcudnn")) {
      nvidia.values().stream()
          .filter(copy -> copy.path().name().matches(".*(cudnn_|cublasLt).*"))
          .forEach(wanted::add);
    }
    wanted.add(main);
    List<Part> order = new ArrayList<>();
    Set<TargetPath> seen = new HashSet<>();
    wanted.forEach(copy -> addAfterNeeds(copy, nvidia, seen, order));
    // A part may link the library itself, which then is named twice.
    if (!order.get(order.size() - 1).real().equals(main.real())) {
      order.add(Part.of(main));
    }
    return order;
  }

  private static void addAfterNeeds(
      Copy copy, Map<String, Copy> nvidia, Set<TargetPath> seen, List<Part> order) {
    if (seen.add(copy.real())) {
      copy.binary().needed().stream()
          .map(nvidia::get)
          .filter(Objects::nonNull)
          .forEach(need -> addAfterNeeds(need, nvidia, seen, order));
      order.add(Part.of(copy));
    }
  }

  /** With the files that the framework was seen to load, in place of those that we predicted. */
  LayerFiles corrected(List<Misprediction> surprises) {
    List<Misprediction> own = surprises.stream().filter(each -> each.stack().equals(user)).toList();
    return new LayerFiles(
        user,
        corrected(driver, "libcuda", own),
        corrected(cublas, "libcublas", own),
        corrected(cudnn, "libcudnn", own));
  }

  private static List<Part> corrected(
      List<Part> parts, String stem, List<Misprediction> surprises) {
    return parts.isEmpty()
        ? loaded(stem, surprises).stream().toList()
        : parts.stream().map(part -> loaded(part.path().name(), surprises).orElse(part)).toList();
  }

  private static Optional<Part> loaded(String name, List<Misprediction> surprises) {
    return surprises.stream()
        .filter(each -> each.concerns(name))
        .map(each -> new Part(each.loaded(), each.loaded()))
        .findFirst();
  }
}
