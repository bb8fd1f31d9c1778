package dev.gpudoctor.text;

/**
 * Words of another program, which may hold anything. No list of patterns finds every secret, so a
 * redacted result shows only the part that was recognised.
 */
public record Quote(String whole, String recognised) {
  @Override
  public String toString() {
    return whole;
  }
}
