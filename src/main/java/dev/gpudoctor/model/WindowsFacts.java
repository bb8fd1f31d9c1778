package dev.gpudoctor.model;

import java.util.List;

/** What only Windows and WSL have. */
public record WindowsFacts(List<HostCompiler> compilers) {}
