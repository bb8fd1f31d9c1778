package dev.gpudoctor.snapshot;

import dev.gpudoctor.version.Version;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What only Windows and WSL have.
 *
 * @param compilers the one that nvcc would call first
 * @param adapters NVIDIA's display adapters; null where they could not be read
 * @param savedPath the machine's and then the user's Path in the registry, as a new terminal gets
 *     it
 * @param oddEntries the entries of this shell's Path that no loader can use as they stand
 * @param knownDlls those that always come from the system folder
 */
public record WindowsFacts(
    List<HostCompiler> compilers,
    @Nullable Adapters adapters,
    List<String> savedPath,
    List<OddEntry> oddEntries,
    List<String> knownDlls,
    List<VisualStudio> visualStudios,
    List<ToolkitFiles> toolkits,
    @Nullable Wsl wsl) {
  /** Tells "none" from "not read", which a bare list cannot do in a report. */
  public record Adapters(List<Adapter> found) {}

  /** An NVIDIA card, with the number of NVIDIA's driver where that is bound to it. */
  public record Adapter(@Nullable String name, String pciId, @Nullable Version driver) {}

  /** An entry as it is spelled, and the entries that it stands for. */
  public record OddEntry(String entry, List<String> meant) {}

  /**
   * An installation of Visual Studio or its Build Tools.
   *
   * @param major 14 for 2015, 16 for 2019
   * @param compilers its C++ toolsets, the default one first
   * @param customizations MSBuild's BuildCustomizations folder
   * @param cudaFiles NVIDIA's files in that folder
   */
  public record VisualStudio(
      int major,
      TargetPath root,
      List<HostCompiler> compilers,
      TargetPath customizations,
      List<String> cudaFiles) {
    private static final Map<Integer, String> YEARS =
        Map.of(
            10, "2010", 11, "2012", 12, "2013", 14, "2015", 15, "2017", 16, "2019", 17, "2022", 18,
            "2026");

    public String title() {
      return "Visual Studio " + YEARS.getOrDefault(major, String.valueOf(major));
    }
  }

  /**
   * What a toolkit's folder holds for compilers.
   *
   * @param integration the files in its MSBuildExtensions folder
   * @param cudnnHeaders the names of cuDNN's headers in its include folder
   * @param cudnnLib whether it has cudnn.lib
   * @param cudnnLibImports the DLL that cudnn.lib links programs to
   */
  public record ToolkitFiles(
      TargetPath root,
      List<String> integration,
      List<String> cudnnHeaders,
      boolean cudnnLib,
      @Nullable String cudnnLibImports) {
    public static final String INTEGRATION = "extras/visual_studio_integration/MSBuildExtensions";
  }

  /**
   * A Linux distribution under WSL.
   *
   * @param dxg whether /dev/dxg, the way to the Windows driver, exists
   * @param driverPackages the packages of NVIDIA's Linux driver that dpkg has installed
   */
  public record Wsl(
      int generation, @Nullable String distribution, boolean dxg, List<String> driverPackages) {
    /** Where WSL puts the libraries of the Windows driver. */
    public static final TargetPath FOLDER = TargetPath.of("/usr/lib/wsl");
  }

  public static WindowsFacts of(List<HostCompiler> compilers, @Nullable Wsl wsl) {
    return new WindowsFacts(
        compilers, null, List.of(), List.of(), List.of(), List.of(), List.of(), wsl);
  }
}
