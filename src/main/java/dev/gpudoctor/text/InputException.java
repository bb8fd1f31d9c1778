package dev.gpudoctor.text;

/** Bad usage or input: the user can put it right, and the exit code is 2. */
public final class InputException extends RuntimeException {
  private final transient Text text;

  public InputException(Text text) {
    super(text.toString());
    this.text = text;
  }

  public Text text() {
    return text;
  }
}
