package dev.gpudoctor.snapshot;

import java.util.List;

/** The GPU code in a build: machine code and PTX, each by target, such as "8.6" or "9.0a". */
public record GpuCode(List<String> sass, List<String> ptx) {}
