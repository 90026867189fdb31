package cosmoskv.suites.account;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.azure.cosmos.CosmosException;
import cosmoskv.simulator.CosmosSimulator;
import cosmoskv.simulator.Fault;
import cosmoskv.simulator.RequestKind;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** When the emulator is skipped. The simulator stands in for it, so this needs no Docker. */
class EmulatorTest {
  private static final Fault AT_THE_CONTAINER =
      Fault.fail(500, 0).on(RequestKind.METADATA_WRITE).after(1);

  private static Optional<String> probe(Fault... faults) {
    try (CosmosSimulator simulator = CosmosSimulator.start()) {
      for (Fault fault : faults) {
        simulator.faults().add(fault);
      }
      return Emulator.refusesOurContainers(simulator.endpoint(), simulator.key());
    }
  }

  @Test
  void onlyAnImageThatRefusesHashVersionTwoAloneIsSkipped() {
    assertThat(probe()).isEmpty();
    assertThat(probe(AT_THE_CONTAINER)).hasValue(EmulatorFault.PARTITION_KEY_DEFINITION.reason());
    assertThatThrownBy(() -> probe(AT_THE_CONTAINER.times(2))).isInstanceOf(CosmosException.class);
  }

  @Test
  void aNamedImageMustRunAndNoneLeavesItOut() {
    Supplier<Optional<String>> noDocker = () -> Optional.of("No Docker");

    assertThat(Emulator.leftOut("", Optional::empty)).isEmpty();
    assertThat(Emulator.leftOut("", noDocker)).hasValue("No Docker");
    assertThat(Emulator.leftOut("none", Optional::empty)).isPresent();
    assertThatThrownBy(() -> Emulator.leftOut("an-image", noDocker))
        .hasMessageContainingAll(Emulator.IMAGE_VARIABLE, "No Docker");
  }

  @Test
  void theWorkflowPinsTheSameImage() {
    assertThat(Path.of(System.getProperty("cosmoskv.root"), ".github", "workflows", "ci.yml"))
        .content()
        .contains(Emulator.IMAGE_VARIABLE + ": " + Emulator.PINNED_IMAGE + "\n");
  }
}
