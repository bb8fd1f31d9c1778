package dev.gpudoctor.rules.gate;

/** How a need stands, from the best down. */
enum Standing {
  MET,
  UNKNOWN,
  UNMET
}
