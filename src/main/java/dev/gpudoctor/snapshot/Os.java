package dev.gpudoctor.snapshot;

/** The system that frameworks run on. WSL2 runs Linux builds over the Windows driver. */
public enum Os {
  LINUX,
  WINDOWS,
  WSL;

  /** The system whose builds and library names apply. */
  public Os builds() {
    return this == WSL ? LINUX : this;
  }

  public boolean hasWindowsDriver() {
    return this != LINUX;
  }

  public String pathSeparator() {
    return this == WINDOWS ? ";" : ":";
  }

  /** The variable that adds folders to the library search. */
  public String libraryPathVariable() {
    return this == WINDOWS ? "PATH" : "LD_LIBRARY_PATH";
  }
}
