package dev.gpudoctor.verify.child;

/** Ends a step short of a pass. */
final class StepEnded extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final String status;

  private StepEnded(String status, String detail) {
    super(detail);
    this.status = status;
  }

  static StepEnded error(String detail) {
    return new StepEnded("error", detail);
  }

  /** The reason is the last part of a message key. */
  static StepEnded skipped(String reason) {
    return new StepEnded("skipped", reason);
  }

  /** All our inputs are small whole numbers, so any order of summing gives the exact result. */
  static void expect(long index, double found, double wanted) {
    if (!(Math.abs(found - wanted) < 0.25)) {
      throw wrong(index, found, wanted);
    }
  }

  static StepEnded wrong(long index, double found, double wanted) {
    return new StepEnded("wrong", "[" + index + "] " + found + " != " + wanted);
  }

  String status() {
    return status;
  }
}
