package dev.gpudoctor.cli;

import dev.gpudoctor.host.Deadline;
import dev.gpudoctor.host.Host;
import java.io.InputStream;
import java.io.PrintWriter;
import java.util.Map;
import java.util.function.Function;

/**
 * What a command runs in: its streams, the user's variables, and the machine to examine.
 *
 * @param terminal whether a person is reading standard output
 */
public record Session(
    InputStream in,
    PrintWriter out,
    PrintWriter err,
    boolean terminal,
    Map<String, String> variables,
    Function<Deadline, Host> host) {}
