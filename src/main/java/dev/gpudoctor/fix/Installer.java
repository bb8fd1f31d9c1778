package dev.gpudoctor.fix;

import dev.gpudoctor.model.Command;
import dev.gpudoctor.model.Machine;
import dev.gpudoctor.model.PythonEnvironment;
import java.util.List;
import java.util.stream.Stream;

/** The commands of the tool that manages an environment's packages. */
public record Installer(Machine machine, PythonEnvironment environment) {
  /** uv makes environments without pip. */
  private List<Object> pip(String verb) {
    boolean uv =
        !environment.hasPip()
            && (environment.kind() == PythonEnvironment.Kind.UV
                || machine.programs().containsKey("uv"));
    return uv
        ? List.of("uv", "pip", verb, "--python", environment.executable())
        : List.of(environment.executable(), "-m", "pip", verb);
  }

  public Command install(List<String> options, List<String> specs) {
    return Command.run(pip("install"), options, specs);
  }

  public Command uninstall(List<String> names) {
    List<Object> words = pip("uninstall");
    return Command.run(words, words.get(0).equals("uv") ? List.of() : List.of("-y"), names);
  }

  public Command conda(List<String> options, List<String> specs) {
    String tool =
        Stream.of("conda", "mamba", "micromamba")
            .filter(machine.programs()::containsKey)
            .findFirst()
            .orElse("conda");
    return Command.run(
        tool, "install", "-y", "-p", environment.prefix(), "-c", "conda-forge", options, specs);
  }
}
