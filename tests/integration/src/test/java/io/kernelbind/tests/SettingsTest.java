package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kernelbind.Device;
import io.kernelbind.KernelbindException;
import io.kernelbind.testing.Jvm;
import io.kernelbind.testing.Witnessed;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The settings, and the choice of a device. */
@Witnessed
class SettingsTest {
  @Test
  void aDeviceIsNamedByItsIndexOrPartOfItsName() {
    Device best = Device.best();
    for (Device device : Device.all()) {
      assertThat(Device.named(Integer.toString(device.index()))).isEqualTo(device);
    }
    assertThat(Device.named(best.name().substring(1)).name()).isEqualTo(best.name());
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Device.named("abacus"))
        .withMessageContainingAll("abacus", best.name());
    Everyday.bind().dispose(); // The witness must see a call.
  }

  @Test
  void anIndexIsNeverTakenForPartOfAName() {
    Jvm.of(NumberInTheName.class)
        .witness("name=Model 77 4090")
        .environment("KERNELBIND_DEVICE", 77)
        .succeed();
  }

  static class NumberInTheName {
    public static void main(String[] args) {
      assertThatIllegalArgumentException().isThrownBy(() -> Device.named("77"));
      assertThatThrownBy(Device::best)
          .isInstanceOf(KernelbindException.class)
          .hasMessageContainingAll("kernelbind.device", "77");

      System.setProperty("kernelbind.device", "4090");
      assertThat(Device.best()).isEqualTo(Device.named("MODEL"));
    }
  }

  @Test
  void theProfileSettingGivesDeviceTimes() {
    for (boolean on : new boolean[] {true, false}) {
      System.setProperty("kernelbind.profile", Boolean.toString(on));
      try (Everyday kernels = Everyday.bind()) {
        kernels.squareOf(3);
        assertThat(kernels.profile().kernels().get(0).kernelTime().isPresent()).isEqualTo(on);
      }
    }
  }

  @Test
  void aSenselessValueIsNamedAndCanBePutRight() {
    Jvm.of(Senseless.class).succeed();
  }

  /** In a fresh JVM, where a failure in a class's initializer would last. */
  static class Senseless {
    public static void main(String[] args) {
      for (String name : List.of("signals", "profile", "check", "transfer", "linger", "memory")) {
        String setting = "kernelbind." + name;
        System.setProperty(setting, "perhaps");
        assertThatIllegalArgumentException()
            .isThrownBy(Everyday::bind)
            .withMessageContainingAll(setting, "perhaps");
        System.clearProperty(setting);
      }
      try (Everyday kernels = Everyday.bind()) {
        assertThat(kernels.squareOf(3)).isEqualTo(9);
      }
    }
  }
}
