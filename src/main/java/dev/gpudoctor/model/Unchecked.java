package dev.gpudoctor.model;

import java.util.List;

/** A check that could not be made. The GPU verdict of what it affects becomes unknown. */
public record Unchecked(Text what, Text reason, List<String> affects) implements Outcome {}
