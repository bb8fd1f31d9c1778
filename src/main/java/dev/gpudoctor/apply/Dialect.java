package dev.gpudoctor.apply;

import dev.gpudoctor.shell.Shell;
import java.util.List;

/**
 * The shells that activate environments, with the lines of a hook that {@link Shell} has no command
 * for. In them @ is the variable. A stored hook is told from an edited one by writing it again, so
 * a change to any line is a new format.
 */
public enum Dialect {
  SH(
      Shell.BASH,
      ".sh",
      "#",
      "export _GPUDOCTOR_{0}_@=\"${@-_unset_}\"",
      "if [ \"${@-_unset_}\" = {0} ]; then {1}; fi",
      """
      if [ "${_GPUDOCTOR_NEW_@-_none_}" = "${@-_unset_}" ]; then
        if [ "$_GPUDOCTOR_OLD_@" = _unset_ ]; then unset @; else export @="$_GPUDOCTOR_OLD_@"; fi
      fi
      unset _GPUDOCTOR_OLD_@ _GPUDOCTOR_NEW_@""",
      "_gpudoctor_restore() {",
      "}",
      "if command -v _gpudoctor_restore >/dev/null; then _gpudoctor_restore; unset -f _gpudoctor_restore; fi"),
  FISH(
      Shell.FISH,
      ".fish",
      "#",
      "set -gx _GPUDOCTOR_{0}_@ (set -q @; and printf '%s\\n' \"$@\"; or echo _unset_)",
      "if contains -- {0} (set -q @; and printf '%s\\n' \"$@\"; or echo _unset_); {1}; end",
      """
      if set -q _GPUDOCTOR_NEW_@; and contains -- "$_GPUDOCTOR_NEW_@" (set -q @; and printf '%s\\n' "$@"; or echo _unset_)
        if test "$_GPUDOCTOR_OLD_@" = _unset_; set -e @; else; set -gx @ $_GPUDOCTOR_OLD_@; end
      end
      set -e _GPUDOCTOR_OLD_@; set -e _GPUDOCTOR_NEW_@; true""",
      "function _gpudoctor_restore",
      "end",
      "if functions -q _gpudoctor_restore; _gpudoctor_restore; functions -e _gpudoctor_restore; end"),
  POWERSHELL(
      Shell.POWERSHELL,
      ".ps1",
      "#",
      "$env:_GPUDOCTOR_{0}_@ = if ($null -eq $env:@) { '_unset_' } else { $env:@ }",
      "if ($(if ($null -eq $env:@) { '_unset_' } else { $env:@ }) -ceq {0}) { {1} }",
      """
      if ($(if ($null -eq $env:@) { '_unset_' } else { $env:@ }) -ceq $env:_GPUDOCTOR_NEW_@) {
        if ($env:_GPUDOCTOR_OLD_@ -eq '_unset_') { $env:@ = $null } else { $env:@ = $env:_GPUDOCTOR_OLD_@ }
      }
      $env:_GPUDOCTOR_OLD_@ = $null; $env:_GPUDOCTOR_NEW_@ = $null""",
      "function global:_gpudoctor_restore {",
      "}",
      "if (Test-Path function:_gpudoctor_restore) { _gpudoctor_restore; Remove-Item function:_gpudoctor_restore }"),
  CMD(
      Shell.CMD,
      ".bat",
      "rem",
      """
      set "_GPUDOCTOR_{0}_@=%@%"
      if not defined @ set _GPUDOCTOR_{0}_@=_unset_""",
      """
      set "_GPUDOCTOR_NOW=%@%"
      if not defined @ set _GPUDOCTOR_NOW=_unset_
      if "%_GPUDOCTOR_NOW:"=%"=="{0}" {1}
      set _GPUDOCTOR_NOW=""",
      """
      set "_GPUDOCTOR_NOW=%@%"
      if not defined @ set _GPUDOCTOR_NOW=_unset_
      if not defined _GPUDOCTOR_NEW_@ set _GPUDOCTOR_NEW_@=_none_
      if "%_GPUDOCTOR_NOW:"=%"=="%_GPUDOCTOR_NEW_@:"=%" set "@=%_GPUDOCTOR_OLD_@%"
      if "%_GPUDOCTOR_NOW:"=%"=="%_GPUDOCTOR_NEW_@:"=%" if "%_GPUDOCTOR_OLD_@:"=%"=="_unset_" set @=
      set _GPUDOCTOR_NOW=
      set _GPUDOCTOR_OLD_@=
      set _GPUDOCTOR_NEW_@=""",
      "",
      "",
      "");

  final Shell shell;
  final String suffix;
  final String comment;
  final String functionStart;
  final String functionEnd;

  /** The line that calls the restoring function, where it is defined. */
  final String restoreCall;

  private final String save;
  private final String guard;
  private final String restore;

  Dialect(
      Shell shell,
      String suffix,
      String comment,
      String save,
      String guard,
      String restore,
      String functionStart,
      String functionEnd,
      String restoreCall) {
    this.shell = shell;
    this.suffix = suffix;
    this.comment = comment;
    this.save = save;
    this.guard = guard;
    this.restore = restore;
    this.functionStart = functionStart;
    this.functionEnd = functionEnd;
    this.restoreCall = restoreCall;
  }

  /** Keeps the variable's value as the OLD or the NEW one. */
  List<String> save(String variable, String as) {
    return save.replace("@", variable).replace("{0}", as).lines().toList();
  }

  /** Runs a line only while the variable has this value. */
  List<String> guarded(String variable, String value, String line) {
    String[] parts = guard.replace("@", variable).split("\\{[01]}", -1);
    return (parts[0] + shell.literal(value) + parts[1] + line + parts[2]).lines().toList();
  }

  /** Puts the old value back, unless something else has set the variable since. */
  List<String> restore(String variable) {
    return restore.replace("@", variable).lines().toList();
  }
}
