package dev.gpudoctor.testing;

import static dev.gpudoctor.testing.WindowsMachine.toolkitRoot;

import java.nio.file.Path;

/** Three working machines, which tests then break. */
public final class WindowsMachines {
  public static final String PYTHON = WindowsMachine.HOME + "\\程序\\Python";
  public static final String VS_2019 = "C:\\开发 工具\\VS2019";
  public static final String VS_2019_TARGETS =
      VS_2019 + "\\MSBuild\\Microsoft\\VC\\v160\\BuildCustomizations";
  public static final String VS_2015 = "C:\\Program Files (x86)\\Microsoft Visual Studio 14.0";
  public static final String MATCONVNET = "C:\\work\\Li's matconvnet-1.0-beta25";

  private WindowsMachines() {}

  /** GTX 950M, CUDA 8.0, cuDNN 6, tensorflow-gpu 1.3. */
  public static WindowsMachine laptop(Path drive) {
    return new WindowsMachine(drive)
        .gpu("GeForce GTX 950M", "385.41")
        .toolkit("8.0")
        .cudnn(toolkitRoot("8.0"), "6.0.21", "8.0")
        .python(PYTHON, "3.6")
        .tensorflow13();
  }

  /** CUDA 11.5 beside 11.6, cuDNN 8.8.1, Visual Studio 2019, TensorFlow 2.10. */
  public static WindowsMachine desktop(Path drive) {
    return new WindowsMachine(drive)
        .gpu("GeForce RTX 3060", "537.13")
        .toolkit("11.5")
        .toolkit("11.6")
        .cudnn(toolkitRoot("11.6"), "8.8.1", "11.8")
        .dll(toolkitRoot("11.6") + "\\bin\\zlibwapi.dll", Pe.dll("zlibwapi.dll"))
        .visualStudio(VS_2019, "16.11.33529.622", "14.29.30133")
        .integrate(VS_2019_TARGETS, "11.6")
        .python(PYTHON, "3.10")
        .tensorflow2("2.10.1");
  }

  /** CUDA 8.0, cuDNN 7, Visual Studio 2015, MATLAB R2017a, MatConvNet 1.0-beta25. */
  public static WindowsMachine matlab(Path drive) {
    String matlab = "C:\\Program Files\\MATLAB\\R2017a";
    return new WindowsMachine(drive)
        .gpu("GeForce GTX 950M", "385.41")
        .toolkit("8.0")
        .cudnn(toolkitRoot("8.0"), "7.0.5", "8.0")
        .file(VS_2015 + "\\Common7\\IDE\\devenv.exe", "")
        .file(VS_2015 + "\\VC\\bin\\amd64\\cl.exe", "")
        .integrate(
            "C:\\Program Files (x86)\\MSBuild\\Microsoft.Cpp\\v4.0\\V140\\BuildCustomizations",
            "8.0")
        .file(matlab + "\\bin\\matlab.exe", "")
        .file(matlab + "\\toolbox\\matlab\\Contents.m", "")
        .file(matlab + "\\toolbox\\distcomp\\Contents.m", "")
        .file(MATCONVNET + "\\matlab\\vl_compilenn.m", "");
  }
}
