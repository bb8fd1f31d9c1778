package dev.gpudoctor.rules.setting;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpudoctor.snapshot.Fact;
import dev.gpudoctor.testing.FakeMachine;
import dev.gpudoctor.testing.Report;
import dev.gpudoctor.testing.Workstations;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DeviceOrderTest {
  @Test
  void anOrderThatTheDriverDoesNotKnowStopsCuda(@TempDir Path root) {
    FakeMachine machine = Workstations.healthy(root);
    machine.env("CUDA_DEVICE_ORDER", "PCI_BUS_ID").check("--static").isQuiet();
    machine.env("CUDA_DEVICE_ORDER", "pci_bus_id");
    assertThat(machine.check("--static").hasNoFault().gpu("torch")).isEqualTo("unknown");
    machine.host.driverChild = unused -> Fact.of("result=101\ndone=yes\n");
    Report report = machine.check().hasOnlyError("setting-invalid");
    assertThat(report.gpu("torch")).isEqualTo("fails");
    assertThat(report.commands()).containsExactly("export CUDA_DEVICE_ORDER=PCI_BUS_ID");
  }
}
