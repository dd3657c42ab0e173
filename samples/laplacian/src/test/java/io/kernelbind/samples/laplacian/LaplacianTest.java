package io.kernelbind.samples.laplacian;

import static org.assertj.core.api.Assertions.assertThat;

import io.kernelbind.testing.Printed;
import io.kernelbind.testing.Scale;
import io.kernelbind.testing.Witnessed;
import java.awt.Transparency;
import java.awt.color.ColorSpace;
import java.awt.image.BufferedImage;
import java.awt.image.ComponentColorModel;
import java.awt.image.DataBuffer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Witnessed
class LaplacianTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({"8,1", "8,3", "8,4", "16,1", "16,2", "16,3"})
  void addingNoDetailKeepsEverySampleOfEveryKindOfPng(int bits, int bands) throws Exception {
    BufferedImage image = noise(bits, bands);
    assertThat(run(save(image), "--detail", "0").success()).contains("7x5, " + bits + " bits");
    assertThat(samples(output())).isEqualTo(samples(image));
  }

  @Test
  void aPaletteBecomesRgb() throws Exception {
    var image = new BufferedImage(2, 1, BufferedImage.TYPE_BYTE_INDEXED);
    image.setRGB(0, 0, 0xff3399cc);
    run(save(image), "--detail", "0").success();
    assertThat(samples(output())).containsExactly(0x33, 0x99, 0xcc, 0, 0, 0);
  }

  @Test
  void greyInFloatsKeepsItsLevel() throws Exception {
    var grey = ColorSpace.getInstance(ColorSpace.CS_GRAY);
    var model =
        new ComponentColorModel(grey, false, false, Transparency.OPAQUE, DataBuffer.TYPE_FLOAT);
    var image = new BufferedImage(model, model.createCompatibleWritableRaster(1, 1), false, null);
    image.getRaster().setSample(0, 0, 0, 64 / 255f);
    Path input = folder.resolve("in.tif");
    assertThat(ImageIO.write(image, "tif", input.toFile())).isTrue();

    run("" + input, "--detail", "0").success();

    assertThat(samples(output())).containsOnly(64);
  }

  @Test
  void aTruncatedJpegIsRefused() throws Exception {
    Path input = folder.resolve("in.jpg");
    assertThat(ImageIO.write(noise(8, 1), "jpg", input.toFile())).isTrue();
    Files.write(input, Arrays.copyOf(Files.readAllBytes(input), (int) Files.size(input) - 10));

    assertThat(run("" + input).refusal()).contains("cannot read", "in.jpg");
  }

  @Test
  void aCropLeavesTheRestAlone() throws Exception {
    BufferedImage image = noise(16, 3);
    run(save(image), "--filter", "blur", "--crop", "3,0,4,5", "--repeat", "5").success();
    assertThat(samples(output().getSubimage(0, 0, 3, 5)))
        .isEqualTo(samples(image.getSubimage(0, 0, 3, 5)));
    assertThat(samples(output())).isNotEqualTo(samples(image));
  }

  @ParameterizedTest
  @ValueSource(strings = {"laplacian", "blur", "bilateral"})
  void callsOnCropsAndAliasesLeaveNothing(String filter) throws Exception {
    assertThat(
            run("--width", "15", "--filter", filter, "--repeat", "" + Scale.of(9, 1000)).success())
        .contains("15x10", "Native memory growth", "Driver objects left: 0");
  }

  @Test
  void badInputIsRefusedAndTheEarlierOutputKept() throws Exception {
    Path earlier = Files.writeString(folder.resolve("out.png"), "earlier");
    Path input = Path.of(save(noise(8, 3)));
    assertThat(run("" + input, "--crop", "5,0,3,3").refusal()).contains("does not fit", "7x5");
    assertThat(run("" + input, "--crop", "5,0").refusal()).contains("four numbers");
    assertThat(run("" + input, "--detail", "NaN").refusal()).contains("detail");
    assertThat(run("" + input, "--filter", "blur", "--radius", "0").refusal()).contains("radius");
    assertThat(run("--width", "99999").refusal()).contains("pixels");
    assertThat(run("" + folder).refusal()).contains("folder");
    assertThat(run("" + earlier).refusal()).contains("not a PNG");
    assertThat(run("missing.png").refusal()).contains("missing.png", "no such file");
    Files.write(input, Arrays.copyOf(Files.readAllBytes(input), 60));
    assertThat(run("" + input).refusal()).contains("cannot read", "in.png");
    assertThat(earlier).hasContent("earlier");
    assertThat(folder.toFile().list()).containsExactlyInAnyOrder("in.png", "out.png");
  }

  private Printed run(String... options) throws Exception {
    var arguments = new ArrayList<>(List.of(options));
    arguments.add("--output=" + folder.resolve("out.png"));
    return Printed.by(() -> new Laplacian().execute(arguments.toArray(String[]::new)));
  }

  private String save(BufferedImage image) throws IOException {
    Path file = folder.resolve("in.png");
    assertThat(ImageIO.write(image, "png", file.toFile())).isTrue();
    return file.toString();
  }

  private BufferedImage output() throws IOException {
    return ImageIO.read(folder.resolve("out.png").toFile());
  }

  private static int[] samples(BufferedImage image) {
    return image.getRaster().getPixels(0, 0, image.getWidth(), image.getHeight(), (int[]) null);
  }

  private static BufferedImage noise(int bits, int bands) {
    boolean alpha = bands % 2 == 0;
    var model =
        new ComponentColorModel(
            ColorSpace.getInstance(bands < 3 ? ColorSpace.CS_GRAY : ColorSpace.CS_sRGB),
            alpha,
            false,
            alpha ? Transparency.TRANSLUCENT : Transparency.OPAQUE,
            bits == 8 ? DataBuffer.TYPE_BYTE : DataBuffer.TYPE_USHORT);
    var image = new BufferedImage(model, model.createCompatibleWritableRaster(7, 5), false, null);
    image
        .getRaster()
        .setPixels(0, 0, 7, 5, new SplittableRandom(1).ints(35L * bands, 0, 1 << bits).toArray());
    return image;
  }
}
