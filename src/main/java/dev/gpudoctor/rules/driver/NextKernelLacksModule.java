package dev.gpudoctor.rules.driver;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.finding.Finding;
import dev.gpudoctor.finding.FindingId;
import dev.gpudoctor.finding.Outcome;
import dev.gpudoctor.finding.Subject;
import dev.gpudoctor.finding.Unchecked;
import dev.gpudoctor.rules.Rule;
import dev.gpudoctor.snapshot.KernelFacts;
import dev.gpudoctor.snapshot.Landmark;
import dev.gpudoctor.snapshot.Os;
import dev.gpudoctor.snapshot.Snapshot;
import dev.gpudoctor.text.Reason;
import dev.gpudoctor.text.Text;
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
          new Unchecked(Text.of("driver.next-kernel.what", next.release()), Reason.text(unread)));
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
                FindingId.DRIVER_NOT_LOADED,
                Subject.other(next.release()),
                Text.of("driver.next-kernel", next.release()))
            .evidence("why", next.headers() ? null : Text.of("driver.no-headers"))
            .remedy(IdleModule.build(snapshot, next))
            .build());
  }
}
