package dev.gpudoctor.plan;

import dev.gpudoctor.snapshot.Snapshot;
import dev.gpudoctor.version.Version;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A stack that works.
 *
 * @param driver null where the present one stays
 * @param python null where the present one stays
 * @param system what the builds need of the system, whether or not it is there already
 * @param snapshot the machine with all of it in place
 */
public record Proposal(
    List<Choice> choices,
    @Nullable Version driver,
    @Nullable Version python,
    SystemLibraries system,
    Snapshot snapshot) {}
