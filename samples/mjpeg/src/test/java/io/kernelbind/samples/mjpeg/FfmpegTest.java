package io.kernelbind.samples.mjpeg;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

import io.kernelbind.testing.Witnessed;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** ffmpeg as a source of frames, and as the player that judges the output. */
@Witnessed
class FfmpegTest {
  @TempDir Path folder;

  @Test
  void aVideoComesOutWholeAndATruncatedOneIsRefused() throws Exception {
    Files.write(folder.resolve("in.y4m"), Y4m.clip(150, 90, "420mpeg2", true, 12));
    ffmpeg("-i in.y4m -c:v ffv1 in.mkv");
    Path video = folder.resolve("in.mkv");
    Path output = folder.resolve("out.avi");

    Run.succeed(video, "-o", output);

    String log =
        ffmpeg(
            "-i out.avi -i in.y4m -lavfi [0]scale=out_range=tv,format=yuv420p[a];[a][1]psnr -f null"
                + " -");
    assertThat(log).contains("Video: mjpeg", "150x90", "29.97 fps").containsPattern("frame= *12 ");
    Matcher psnr = Pattern.compile(" min:([\\d.]+)").matcher(log);
    assertThat(psnr.find()).as(log).isTrue();
    assertThat(Double.parseDouble(psnr.group(1))).isGreaterThan(38);

    byte[] good = Files.readAllBytes(output);
    byte[] whole = Files.readAllBytes(video);
    Files.write(video, Arrays.copyOf(whole, whole.length / 2));
    Run run = Run.of(video, "-o", output);
    assertThat(run.status()).isOne();
    assertThat(run.err()).contains("in.mkv is truncated");
    assertThat(output).hasBinaryContent(good);
  }

  /** ffmpeg writes each file, so the size that we expect of a frame is held to its own. */
  @ParameterizedTest
  @ValueSource(strings = {"yuv420p10", "yuv422p12", "yuv444p16", "gray10", "yuv411p", "yuva444p"})
  void aY4mThatOnlyFfmpegReadsIsRefusedWhenCutOff(String pixels) throws Exception {
    Files.write(folder.resolve("in.y4m"), Y4m.clip(18, 11, "420", true, 2));
    ffmpeg("-i in.y4m -strict -1 -pix_fmt " + pixels + " deep.y4m");
    Path video = folder.resolve("deep.y4m");
    Path output = folder.resolve("out.avi");
    assertThat(Run.succeed(video, "-o", output)).contains("2 frames of 18x11");

    byte[] whole = Files.readAllBytes(video);
    Files.write(video, Arrays.copyOf(whole, whole.length - 1));
    Run run = Run.of(video, "-o", output);

    assertThat(run.status()).isOne();
    assertThat(run.err()).contains("deep.y4m is truncated: it ends inside frame 2");
  }

  /** Segments of a few frames stand for those of a gigabyte. */
  @Test
  void aFileOfSeveralSegmentsPlaysAndSeeks() throws Exception {
    Run.succeed("-o", folder.resolve("short.avi"), "--frames", 50, "--size", "64x48");
    List<byte[]> frames = Avi.frames(folder.resolve("short.avi"));
    Path path = folder.resolve("long.avi");

    try (var avi = new AviWriter(path, Format.ofImages(64, 48, 25), 20_000)) {
      for (byte[] frame : frames) {
        avi.write(ByteBuffer.wrap(frame));
      }
      avi.finish();
    }

    assertThat(Avi.frames(path)).containsExactlyElementsOf(frames);
    assertThat(path).content(ISO_8859_1).contains("AVIX");
    String last = ffmpeg("-v error -ss 1.6 -i long.avi -f framecrc -");
    assertThat(last.lines().filter(line -> line.startsWith("0,"))).hasSize(10);
    assertThat(last).isEqualTo(ffmpeg("-v error -ss 1.6 -i short.avi -f framecrc -"));
  }

  private String ffmpeg(String arguments) throws InterruptedException, IOException {
    var command = new ProcessBuilder(("ffmpeg -nostdin -xerror " + arguments).split(" "));
    Process process;
    try {
      process = command.directory(folder.toFile()).redirectErrorStream(true).start();
    } catch (IOException e) {
      return abort("ffmpeg is not installed");
    }
    String log = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(log).isZero();
    return log;
  }
}
