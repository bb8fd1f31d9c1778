package dev.gpudoctor.finding;

import java.util.List;

/**
 * What a finding is about.
 *
 * @param names all that it concerns; the first stands for them in reports
 */
public record Subject(Kind kind, List<String> names) {
  /** What the names are names of. */
  public enum Kind {
    GPU,
    DRIVER,
    DRIVER_LIBRARY,
    LIBRARY,
    VARIABLE,
    PACKAGE,
    TOOL,
    PLACE,
    OTHER
  }

  public static final Subject GPU = of(Kind.GPU, "gpu");
  public static final Subject DRIVER = of(Kind.DRIVER, "driver");

  public static Subject of(Kind kind, Object name) {
    return new Subject(kind, List.of(name.toString()));
  }

  public static Subject library(String file) {
    return of(Kind.LIBRARY, file);
  }

  public static Subject driverLibrary(String file) {
    return of(Kind.DRIVER_LIBRARY, file);
  }

  public static Subject variable(String name) {
    return of(Kind.VARIABLE, name);
  }

  public static Subject ofPackage(String name) {
    return of(Kind.PACKAGE, name);
  }

  public static Subject tool(String name) {
    return of(Kind.TOOL, name);
  }

  public static Subject place(Object path) {
    return of(Kind.PLACE, path);
  }

  public static Subject other(String name) {
    return of(Kind.OTHER, name);
  }

  public String name() {
    return names.get(0);
  }

  /** The names, where they are those of library files. */
  public List<String> libraries() {
    return kind == Kind.LIBRARY || kind == Kind.DRIVER_LIBRARY ? names : List.of();
  }

  public boolean is(Kind wanted, String name) {
    return kind == wanted && names.contains(name);
  }

  @Override
  public String toString() {
    return name();
  }
}
