package dev.gpudoctor.probe;

import dev.gpudoctor.host.Host;
import dev.gpudoctor.model.Fact;
import dev.gpudoctor.model.MatlabFacts;

/** Finds MATLAB and MatConvNet. */
final class MatlabProbe {
  private MatlabProbe() {}

  static Fact<MatlabFacts> read(Host host, Prober.Request request) {
    return Fact.absent();
  }
}
