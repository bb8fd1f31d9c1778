package dev.gpudoctor.snapshot;

import dev.gpudoctor.version.Version;

/** The version that a cuDNN header states, which the library beside it need not have. */
public record CudnnHeader(TargetPath path, Version version) {}
