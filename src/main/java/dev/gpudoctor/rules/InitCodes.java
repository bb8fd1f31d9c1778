package dev.gpudoctor.rules;

import java.util.List;

/** The results of cuInit that the driver rules of every system read alike. */
public final class InitCodes {
  public static final int NO_DEVICE = 100;

  /** Success, and the codes that the rules on stubs, masks and versions explain. */
  public static final List<Integer> EXPLAINED_ELSEWHERE = List.of(0, 34, 101, 803, 804);

  private InitCodes() {}
}
