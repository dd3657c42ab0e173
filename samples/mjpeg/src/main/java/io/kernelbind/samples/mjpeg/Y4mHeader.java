package io.kernelbind.samples.mjpeg;

import io.kernelbind.samples.mjpeg.Format.Layout;
import io.kernelbind.samples.mjpeg.Format.Ratio;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The first line of a YUV4MPEG2 stream. */
final class Y4mHeader {
  static final String MAGIC = "YUV4MPEG2";

  /** The colour formats that ffmpeg reads and we do not: the planes, and then the depth. */
  private static final Pattern FOR_FFMPEG =
      Pattern.compile("(411|444alpha)|(420p|422p|444p|mono)(?:9|10|12|14|16)");

  private Y4mHeader() {}

  static Format parse(String name, String line) throws IOException {
    if (!line.startsWith(MAGIC)) {
      throw new IOException(name + " is not Y4M: it does not start with " + MAGIC);
    }
    if (!line.endsWith("\n")) {
      throw new IOException(name + " is truncated: it ends inside its header");
    }
    List<String> words = List.of(line.strip().split(" +"));
    Map<Character, String> tags = new HashMap<>();
    words.stream().skip(1).forEach(word -> tags.put(word.charAt(0), word.substring(1)));

    try {
      int width = number("the width", tags.getOrDefault('W', ""));
      int height = number("the height", tags.getOrDefault('H', ""));
      Format.checkSize(width, height);
      return new Format(
          width,
          height,
          layout(name, tags.getOrDefault('C', "420"), width, height),
          !words.contains("XCOLORRANGE=FULL"),
          ratio("the frame rate", tags.getOrDefault('F', "0:0"), new Ratio(25, 1)),
          ratio("the aspect", tags.getOrDefault('A', "0:0"), Ratio.ONE));
    } catch (IllegalArgumentException e) {
      throw new IOException(name + " has a bad header: " + e.getMessage(), e);
    }
  }

  private static Layout layout(String name, String colours, int width, int height)
      throws IOException {
    return switch (colours) {
      case "420", "420jpeg", "420mpeg2", "420paldv" -> Layout.YUV420;
      case "422" -> Layout.YUV422;
      case "444" -> Layout.YUV444;
      case "mono" -> Layout.GREY;
      default -> {
        String message =
            name + " has the colour format " + colours + ", not 8-bit 420, 422, 444 or mono";
        Matcher known = FOR_FFMPEG.matcher(colours);
        if (!known.matches()) {
          throw new IOException(message);
        }
        throw new UnusualColours(
            message,
            known.group(1) != null
                ? samples(known.group(1), width, height)
                : 2 * samples(known.group(2), width, height));
      }
    };
  }

  private static long samples(String planes, long width, long height) {
    long besideLuma =
        switch (planes) {
          case "411" -> 2 * ((width + 3) / 4) * height;
          case "420p" -> 2 * ((width + 1) / 2) * ((height + 1) / 2);
          case "422p" -> 2 * ((width + 1) / 2) * height;
          case "444p" -> 2 * width * height;
          case "444alpha" -> 3 * width * height;
          default -> 0;
        };
    return width * height + besideLuma;
  }

  private static int number(String what, String text) {
    if (!text.matches("\\d{1,9}")) {
      throw new IllegalArgumentException(what + " is '" + text + "', which is not a number");
    }
    return Integer.parseInt(text);
  }

  private static Ratio ratio(String what, String text, Ratio unknown) {
    String[] parts = text.split(":", 2);
    int over = number(what, parts[0]);
    int under = parts.length == 1 ? 1 : number(what, parts[1]);
    return over == 0 || under == 0 ? unknown : new Ratio(over, under);
  }

  /** A sound header whose pixels need ffmpeg. */
  static final class UnusualColours extends IOException {
    final long frameBytes;

    UnusualColours(String message, long frameBytes) {
      super(message);
      this.frameBytes = frameBytes;
    }
  }
}
