package dev.gpudoctor.rules.driver;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.model.Finding;
import dev.gpudoctor.model.KernelFacts;
import dev.gpudoctor.model.Landmark;
import dev.gpudoctor.model.Os;
import dev.gpudoctor.model.Outcome;
import dev.gpudoctor.model.Snapshot;
import dev.gpudoctor.model.Text;
import dev.gpudoctor.model.Unchecked;
import dev.gpudoctor.rules.Rule;
import java.util.List;

/** The driver runs, and the kernel that the next boot takes has no module for it. */
final class NextKernelLacksModule implements Rule {
  @Override
  public List<? extends Outcome> check(Analysis analysis) {
    Snapshot snapshot = analysis.snapshot();
    KernelFacts kernel = snapshot.kernelOrUnknown();
    KernelFacts.Installed next = kernel.next();
    if (next == null
        || snapshot.os() != Os.LINUX
        || snapshot.isContainer()
        || !analysis.driver().isRunning()) {
      return List.of();
    }
    String unread = next.module().unavailable();
    if (unread != null) {
      return List.of(
          new Unchecked(
              Text.of("driver.next-kernel.what", next.release()), Text.literal(unread), List.of()));
    }
    // A module that is not kept with the running kernel is loaded by other means, as on cloud
    // images.
    boolean keptHere =
        kernel
                .running()
                .map(running -> running.module().isPresent())
                .orElse(kernel.running().isAbsent())
            || !kernel.dkms().isEmpty();
    if (next.module().isPresent()
        || !keptHere
        || (next.headers() && snapshot.linuxOrUnknown().has(Landmark.AKMODS))) {
      return List.of();
    }
    return List.of(
        Finding.warning(
                "driver-not-loaded", next.release(), Text.of("driver.next-kernel", next.release()))
            .evidence("why", next.headers() ? null : Text.of("driver.no-headers"))
            .remedy(IdleModule.build(snapshot, next))
            .build());
  }
}
