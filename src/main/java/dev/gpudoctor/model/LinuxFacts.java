package dev.gpudoctor.model;

import java.util.List;

/** The parts of a Linux system around the driver and the toolkits. */
public record LinuxFacts(List<HostCompiler> compilers) {}
