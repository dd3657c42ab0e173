package io.kernelbind.samples.service;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.kernelbind.Device;
import io.kernelbind.testing.Printed;
import io.kernelbind.testing.Witnessed;
import java.net.URI;
import org.junit.jupiter.api.Test;

@Witnessed
class ServiceTest {
  @Test
  void pricesAndReportsWhatIsNewSinceTheLastLook() throws Exception {
    try (Pricer pricer = Device.best().bind(Pricer.class);
        var server = new Server(pricer, 0, false)) {
      double certain = 0;
      for (int month = 1; month <= 12; month++) {
        certain += Math.exp(-0.05) * (100 * Math.exp(0.05 * month / 12) - 90) / 12;
      }
      assertThat(price(server, "spot=100&strike=90&volatility=0")).isCloseTo(certain, within(1e-3));
      // With no strike the price is that of the average itself, however the paths spread.
      assertThat(price(server, "spot=100&strike=0"))
          .isCloseTo(certain + 90 * Math.exp(-0.05), within(0.2));
      assertThatThrownBy(() -> price(server, "spot=x")).hasMessageContaining("400");
      URI profile = URI.create(server.address() + "/profile");
      assertThat(Load.get(profile)).contains("2 calls", "simulate");
      assertThat(Load.get(profile)).contains("no calls");
    }
  }

  @Test
  void loadsItselfFromASecondProcess() throws Exception {
    assertThat(Printed.by(() -> new Service().execute("--clients=4", "--seconds=0.1")).success())
        .containsPattern("4 clients: [0-9,]+ requests a second")
        .contains("Driver objects left: 0");
  }

  @Test
  void whenIsolatedItGoesOnAfterABadKernel() throws Exception {
    Device device = Device.best().isolated();
    try (Pricer pricer = device.bind(Pricer.class);
        var server = new Server(pricer, 0, true)) {
      double before = price(server, "spot=100&strike=90");
      assertThatThrownBy(() -> Load.get(URI.create(server.address() + "/fault")))
          .hasMessageContaining("500");
      assertThat(price(server, "spot=100&strike=90")).isEqualTo(before);
    } finally {
      device.trim();
    }
  }

  private static double price(Server server, String query) throws Exception {
    return Double.parseDouble(Load.get(URI.create(server.address() + "/price?" + query)));
  }
}
