package dev.gpudoctor.model;

/** The version that a cuDNN header states, which the library beside it need not have. */
public record CudnnHeader(TargetPath path, Version version) {}
