package io.kernelbind.samples.mjpeg;

import io.kernelbind.samples.mjpeg.Format.Layout;
import io.kernelbind.samples.mjpeg.Format.Ratio;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The first line of a YUV4MPEG2 stream. */
final class Y4mHeader {
  static final String MAGIC = "YUV4MPEG2";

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

    String colours = tags.getOrDefault('C', "420");
    Layout layout =
        switch (colours) {
          case "420", "420jpeg", "420mpeg2", "420paldv" -> Layout.YUV420;
          case "422" -> Layout.YUV422;
          case "444" -> Layout.YUV444;
          case "mono" -> Layout.GREY;
          default ->
              throw new UnusualColours(
                  name + " has the colour format " + colours + ", not 8-bit 420, 422, 444 or mono");
        };
    try {
      return new Format(
          number("the width", tags.getOrDefault('W', "")),
          number("the height", tags.getOrDefault('H', "")),
          layout,
          !words.contains("XCOLORRANGE=FULL"),
          ratio("the frame rate", tags.getOrDefault('F', "0:0"), new Ratio(25, 1)),
          ratio("the aspect", tags.getOrDefault('A', "0:0"), Ratio.ONE));
    } catch (IllegalArgumentException e) {
      throw new IOException(name + " has a bad header: " + e.getMessage(), e);
    }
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
    UnusualColours(String message) {
      super(message);
    }
  }
}
