package dev.gpudoctor.finding;

/** In rising order. */
public enum Severity {
  /** Worth knowing. */
  NOTE,
  /** It runs, and a nameable thing will fail. */
  WARNING,
  /** Something installed or required will not run on the GPU. */
  ERROR
}
