package dev.gpudoctor.apply;

import dev.gpudoctor.analysis.gpu.Devices;
import java.util.List;

/** What is needed to know a hook of format 1 for ours, and to bring it up to date. */
final class FormatOne {
  private FormatOne() {}

  static String save(Dialect dialect, String variable) {
    String line =
        switch (dialect) {
          case SH -> "if [ -n \"${@+set}\" ]; then export _GPUDOCTOR_OLD_@=\"$@\"; fi";
          case FISH -> "if set -q @; set -gx _GPUDOCTOR_OLD_@ $@; end";
          case POWERSHELL -> "$env:_GPUDOCTOR_OLD_@ = $env:@";
          case CMD -> "set \"_GPUDOCTOR_OLD_@=%@%\"";
        };
    return line.replace("@", variable);
  }

  static String restore(Dialect dialect, String variable) {
    String line =
        switch (dialect) {
          case SH ->
              "if [ -n \"${_GPUDOCTOR_OLD_@+set}\" ]; then export @=\"$_GPUDOCTOR_OLD_@\"; else unset @; fi; unset _GPUDOCTOR_OLD_@";
          case FISH ->
              "if set -q _GPUDOCTOR_OLD_@; set -gx @ $_GPUDOCTOR_OLD_@; set -e _GPUDOCTOR_OLD_@; else; set -e @; end";
          case POWERSHELL -> "$env:@ = $env:_GPUDOCTOR_OLD_@; $env:_GPUDOCTOR_OLD_@ = $null";
          case CMD -> "set \"@=%_GPUDOCTOR_OLD_@%\" & set _GPUDOCTOR_OLD_@=";
        };
    return line.replace("@", variable);
  }

  /**
   * It did not store the faulty value, so its edits hold always. The device mask is the exception:
   * a scheduler sets it, and only the values that hide every GPU of any machine are safe to drop.
   */
  static Edit migrated(Edit edit) {
    boolean mask = edit.variable().equals(Devices.MASK) && edit.value() == null;
    return mask ? new Edit(edit.kind(), edit.variable(), null, List.of("-1", "")) : edit;
  }
}
