package dev.gpudoctor.apply;

/**
 * The shells that activate environments, with the lines that the shell renderer has no command for.
 * In them @ is the variable.
 */
public enum Dialect {
  SH(
      "#",
      "if [ -n \"${@+set}\" ]; then export _GPUDOCTOR_OLD_@=\"$@\"; fi",
      "if [ -n \"${_GPUDOCTOR_OLD_@+set}\" ]; then export @=\"$_GPUDOCTOR_OLD_@\"; else unset @; fi; unset _GPUDOCTOR_OLD_@",
      """
      _gpudoctor_rest=${@-}: _gpudoctor_kept=
      while [ -n "$_gpudoctor_rest" ]; do
        _gpudoctor_one=${_gpudoctor_rest%%:*}
        _gpudoctor_rest=${_gpudoctor_rest#*:}
        [ "${_gpudoctor_one%/}" = "${_GPUDOCTOR_ENTRY%/}" ] || _gpudoctor_kept=${_gpudoctor_kept:+$_gpudoctor_kept:}$_gpudoctor_one
      done
      if [ -n "$_gpudoctor_kept" ]; then export @="$_gpudoctor_kept"; else unset @; fi
      unset _gpudoctor_rest _gpudoctor_kept _gpudoctor_one _GPUDOCTOR_ENTRY""",
      "_gpudoctor_restore() {",
      "}",
      "if command -v _gpudoctor_restore >/dev/null; then _gpudoctor_restore; unset -f _gpudoctor_restore; fi"),
  FISH(
      "#",
      "if set -q @; set -gx _GPUDOCTOR_OLD_@ $@; end",
      "if set -q _GPUDOCTOR_OLD_@; set -gx @ $_GPUDOCTOR_OLD_@; set -e _GPUDOCTOR_OLD_@; else; set -e @; end",
      """
      set -l kept
      for one in (string split : -- $@)
        test "$one" = "$_GPUDOCTOR_ENTRY" -o "$one" = "$_GPUDOCTOR_ENTRY/"; or set -a kept $one
      end
      if set -q kept[1]; set -gx @ (string join : -- $kept); else; set -e @; end
      set -e _GPUDOCTOR_ENTRY""",
      "function _gpudoctor_restore",
      "end",
      "if functions -q _gpudoctor_restore; _gpudoctor_restore; functions -e _gpudoctor_restore; end"),
  POWERSHELL(
      "#",
      "$env:_GPUDOCTOR_OLD_@ = $env:@",
      "$env:@ = $env:_GPUDOCTOR_OLD_@; $env:_GPUDOCTOR_OLD_@ = $null",
      """
      $env:@ = ("$env:@".Split([IO.Path]::PathSeparator) | Where-Object { $_ -and $_.TrimEnd('\\', '/') -ne "$env:_GPUDOCTOR_ENTRY".TrimEnd('\\', '/') }) -join [IO.Path]::PathSeparator
      $env:_GPUDOCTOR_ENTRY = $null""",
      "function global:_gpudoctor_restore {",
      "}",
      "if (Test-Path function:_gpudoctor_restore) { _gpudoctor_restore; Remove-Item function:_gpudoctor_restore }"),
  CMD(
      "rem",
      "set \"_GPUDOCTOR_OLD_@=%@%\"",
      "set \"@=%_GPUDOCTOR_OLD_@%\" & set _GPUDOCTOR_OLD_@=",
      """
      set "@=;%@%;"
      call set "@=%%@:;%_GPUDOCTOR_ENTRY%;=;%%"
      set "@=%@:~1,-1%"
      set _GPUDOCTOR_ENTRY=""",
      "",
      "",
      "");

  /** Holds the entry that {@link #removal} takes out. */
  static final String ENTRY = "_GPUDOCTOR_ENTRY";

  final String comment;
  final String functionStart;
  final String functionEnd;

  /** The line that calls the restoring function, where it is defined. */
  final String restoreCall;

  private final String save;
  private final String restore;
  private final String removal;

  Dialect(
      String comment,
      String save,
      String restore,
      String removal,
      String functionStart,
      String functionEnd,
      String restoreCall) {
    this.comment = comment;
    this.save = save;
    this.restore = restore;
    this.removal = removal;
    this.functionStart = functionStart;
    this.functionEnd = functionEnd;
    this.restoreCall = restoreCall;
  }

  String save(String variable) {
    return save.replace("@", variable);
  }

  String restore(String variable) {
    return restore.replace("@", variable);
  }

  String removal(String variable) {
    return removal.replace("@", variable);
  }
}
