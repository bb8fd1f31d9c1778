package dev.gpudoctor.cli;

import dev.gpudoctor.report.Messages;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.Properties;
import java.util.ResourceBundle;
import org.jspecify.annotations.Nullable;

/**
 * Hands picocli the help texts: those of help.properties, and of each command's own help-NAME
 * bundle.
 */
final class HelpBundle extends ResourceBundle {
  private final Properties texts = new Properties();

  HelpBundle(Messages words, List<String> commands) {
    texts.putAll(words.bundle("help"));
    commands.forEach(name -> texts.putAll(words.bundle("help-" + name)));
  }

  @Override
  protected @Nullable Object handleGetObject(String key) {
    return texts.getProperty(key);
  }

  @Override
  public Enumeration<String> getKeys() {
    return Collections.enumeration(texts.stringPropertyNames());
  }
}
