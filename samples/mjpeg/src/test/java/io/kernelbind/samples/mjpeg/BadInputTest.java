package io.kernelbind.samples.mjpeg;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.kernelbind.testing.Witness;
import io.kernelbind.testing.Witnessed;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Whatever goes wrong, the message names the cause and the earlier output stays as it was. */
@Witnessed
class BadInputTest {
  private static final byte[] CLIP = Y4m.clip(32, 32, "420", true, 21);
  private static final int FRAME_BYTES = 32 * 32 * 3 / 2;

  @TempDir Path inputs;
  @TempDir Path outputs;
  private Path output;

  @BeforeEach
  void writeEarlierOutput() throws IOException {
    output = Files.writeString(outputs.resolve("out.avi"), "a good file");
  }

  @ParameterizedTest
  @CsvSource({"1", "700", "" + FRAME_BYTES, "" + (FRAME_BYTES + 3)})
  void aTruncatedClip(int missing) throws IOException {
    Path input = input(Arrays.copyOf(CLIP, CLIP.length - missing));

    assertThat(failure(input)).contains(input + " is truncated: it ends inside frame 21");
  }

  @ParameterizedTest
  @CsvSource({
    "'', is empty",
    "YUV4MPEG2 W32 H3, ends inside its header",
    "YUV4MPEG2 W32 H32|, has no frames",
    "YUV4MPEG2 H32|, the width is ''",
    "YUV4MPEG2 W32 H-4|, the height is '-4'",
    "YUV4MPEG2 W0 H32|, a frame of 0x32 is not possible",
    "YUV4MPEG2 W60000 H60000|, a frame of 60000x60000 is not possible",
    "YUV4MPEG2 W1 H1|FRAME|abcFLAME|abc, frame 2 does not start with FRAME",
    "YUV4MPEG2 W1 H1 Cteal|FRAME|abc, has the colour format teal",
    "no video at all, ffmpeg"
  })
  void aDamagedClip(String text, String message) throws IOException {
    Path input = input(text.replace('|', '\n').getBytes(US_ASCII));

    assertThat(failure(input)).contains(input.toString(), message);
  }

  @Test
  void anImageThatClaimsTooManyPixels() throws IOException {
    Path file = image("1.png", 8);
    ByteBuffer header = ByteBuffer.wrap(Files.readAllBytes(file));
    Files.write(file, header.putInt(16, 25_000).putInt(20, 25_000).array());

    assertThat(failure(inputs)).contains("a frame of 25000x25000 is not possible");
  }

  @Test
  void aMissingInput() {
    assertThat(failure(inputs.resolve("gone.y4m"))).contains("gone.y4m: no such file");
  }

  @ParameterizedTest
  @CsvSource({"png", "jpg", "bmp", "gif", "tif"})
  void badImages(String kind) throws IOException {
    assertThat(failure(inputs)).contains("has no PNG");

    image("1." + kind, 200);
    Path second = image("2." + kind, 100);
    assertThat(failure(inputs))
        .contains("2." + kind + " is 100x200, but the first image is 200x200");

    byte[] whole = Files.readAllBytes(image("2." + kind, 200));
    Files.write(second, Arrays.copyOf(whole, whole.length * 2 / 3));
    assertThat(failure(inputs)).contains("cannot read " + second);
  }

  @ParameterizedTest
  @CsvSource({
    "--quality, 0, quality 0 is not from 1 to 100",
    "--threads, 0, is not a whole number",
    "--threads, 5000, --threads 5000 is over 1024",
    "--binding, often, --binding",
    "--device, no-such-device, no-such-device",
    "--size, 12by7, 12by7 is not of the form"
  })
  void aBadOption(String option, String value, String message) {
    assertThat(failure(option, value)).contains(message);
  }

  @Test
  void anOutputThatCannotBeWritten() throws IOException {
    Path input = input(CLIP);

    assertThat(Run.of(input, "-o", input).err()).contains("it is the input");
    assertThat(input).hasBinaryContent(CLIP);
    assertThat(Run.of(input, "-o", outputs).err()).contains("not a regular file");
    assertThat(Run.of(input, "-o", outputs.resolve("a/b.avi")).err()).contains("folder is missing");
  }

  @Test
  void aDeviceThatFailsHalfWay() throws IOException {
    Witness.set("fail=10," + Witness.OUT_OF_HOST_MEMORY + ",onward,clEnqueueNDRangeKernel");

    assertThat(failure(input(CLIP))).contains("CL_OUT_OF_HOST_MEMORY");
  }

  private Path input(byte[] bytes) throws IOException {
    return Files.write(inputs.resolve("in.y4m"), bytes);
  }

  private Path image(String name, int width) throws IOException {
    var image = new BufferedImage(width, 200, BufferedImage.TYPE_INT_RGB);
    for (int i = 0; i < width * 200; i++) {
      image.setRGB(i % width, i / width, i * 7919);
    }
    Path file = inputs.resolve(name);
    ImageIO.write(image, name.substring(2), file.toFile());
    return file;
  }

  private String failure(Object... arguments) {
    var all = new ArrayList<Object>(List.of("-o", output));
    all.addAll(List.of(arguments));
    Run run = Run.of(all.toArray());

    assertThat(run.status()).isPositive();
    assertThat(run.err()).contains("mjpeg: ").doesNotContain("\tat ");
    assertThat(output).hasContent("a good file");
    assertThat(outputs.toFile().list()).containsExactly("out.avi");
    return run.err();
  }
}
