package dev.gpudoctor.analysis.loader;

import dev.gpudoctor.matrix.LoadStep.Need;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A file in the process, with the chain of files whose dependency it is. */
final class Loaded {
  final List<Copy> chain = new ArrayList<>();
  final Set<Loaded> dependencies = new LinkedHashSet<>();
  @Nullable Need linkedFor;
  boolean relocated;

  Loaded(Copy copy, List<Copy> loaders) {
    chain.add(copy);
    chain.addAll(loaders);
  }

  Copy copy() {
    return chain.get(0);
  }

  List<Loaded> closure() {
    List<Loaded> all = new ArrayList<>(List.of(this));
    Set<Loaded> seen = new HashSet<>(all);
    for (int i = 0; i < all.size(); i++) {
      for (Loaded dependency : all.get(i).dependencies) {
        if (seen.add(dependency)) {
          all.add(dependency);
        }
      }
    }
    return all;
  }
}
