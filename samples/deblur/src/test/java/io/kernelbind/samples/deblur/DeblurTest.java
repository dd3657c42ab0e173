package io.kernelbind.samples.deblur;

import static org.assertj.core.api.Assertions.assertThat;

import io.kernelbind.testing.NotOnMesa;
import io.kernelbind.testing.Printed;
import io.kernelbind.testing.Witnessed;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Witnessed
class DeblurTest {
  @Test
  @NotOnMesa
  void bringsABlurredPictureCloserToTheSharpOne(@TempDir Path folder) throws Exception {
    Path file = folder.resolve("out.png");
    String report =
        Printed.by(() -> new Deblur().execute("--rounds", "40", "-o", file.toString())).success();
    Matcher psnr = Pattern.compile("([\\d.]+) dB blurred, ([\\d.]+) dB").matcher(report);
    assertThat(psnr.find()).as(report).isTrue();
    assertThat(Double.parseDouble(psnr.group(2)) - Double.parseDouble(psnr.group(1)))
        .isGreaterThan(3);
    assertThat(report).contains("Driver objects left: 0");
    assertThat(ImageIO.read(file.toFile()).getWidth()).isEqualTo(400);
  }

  @Test
  void refusesARadiusOutOfRange() throws Exception {
    assertThat(Printed.by(() -> new Deblur().execute("--radius", "NaN")).refusal())
        .contains("from 0.5 to 100");
  }
}
