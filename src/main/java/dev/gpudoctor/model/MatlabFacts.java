package dev.gpudoctor.model;

import java.util.List;

/** MATLAB and MatConvNet. */
public record MatlabFacts(List<TargetPath> roots) {}
