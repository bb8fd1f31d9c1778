package dev.gpudoctor.finding;

import java.util.List;

/** Actions that together may cure a finding. */
public record Remedy(List<Action> actions) {}
