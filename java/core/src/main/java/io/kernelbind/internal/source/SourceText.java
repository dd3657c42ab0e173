package io.kernelbind.internal.source;

import static io.kernelbind.internal.Checks.unbuildable;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Turns source as editors save it into the plain text that every driver takes. */
public final class SourceText {
  /** The most source in one program, headers included. */
  public static final int MAX_SIZE = 16 << 20;

  private static final Pattern LINE_END = Pattern.compile("\r\r\n|\r\n?");

  /**
   * A line comment that ends in a character of Shift JIS, GBK or Big5 whose second byte is that of
   * a backslash. Left alone, it would take the next line into the comment.
   */
  private static final Pattern FALSE_SPLICE =
      Pattern.compile("(?m)^((?>.*?//).*[^\\x00-\\x7F])\\\\(?=[ \\t]*+$)");

  /** Characters with no width, and the colours of text that was copied from a terminal. */
  private static final String INVISIBLE =
      "[\\x{200B}-\\x{200D}\\x{2060}\\x{FEFF}]|\\e\\[[0-9;]*+[mK]";

  private static final String BLANK =
      "\\x00\\x1A\\x{A0}\\x{2000}-\\x{200A}\\x{202F}\\x{205F}\\x{3000}";
  private static final Pattern ODD = Pattern.compile(INVISIBLE + "|[" + BLANK + "]");
  private static final Pattern STRING_OR_ODD =
      Pattern.compile(
          "(\"[^\"\\\\\n]*+(?:\\\\.[^\"\\\\\n]*+)*+\")|(" + INVISIBLE + ")|[" + BLANK + "]");

  private SourceText() {}

  /** Decodes and cleans a file. */
  static String decode(String name, byte[] bytes) {
    if (MagicNumbers.isModule(bytes) || MagicNumbers.isSpirv(bytes)) {
      throw unbuildable(
          "%s is compiled code, not OpenCL C. Load it with Program.%s.",
          name, MagicNumbers.isModule(bytes) ? "module" : "spirv");
    }
    return clean(characters(bytes));
  }

  /** Ends every line with a line feed, and makes plain spaces of odd ones outside strings. */
  static String clean(String text) {
    String clean = text.indexOf('\r') < 0 ? text : LINE_END.matcher(text).replaceAll("\n");
    boolean plain = clean.chars().allMatch(c -> c >= ' ' ? c < 0x80 : c == '\n' || c == '\t');
    if (!plain && ODD.matcher(clean).find()) {
      clean =
          STRING_OR_ODD
              .matcher(clean)
              .replaceAll(
                  match -> {
                    if (match.group(1) != null) {
                      return Matcher.quoteReplacement(match.group().replace("\0", "\\000"));
                    }
                    return match.group(2) != null ? "" : " ";
                  });
    }
    return clean.endsWith("\n") ? clean : clean + "\n";
  }

  private static String characters(byte[] bytes) {
    String start = HexFormat.of().formatHex(bytes, 0, Math.min(bytes.length, 4));
    if (start.equals("fffe0000") || start.equals("0000feff")) {
      return new String(bytes, Charset.forName("UTF-32"));
    }
    if (start.startsWith("fffe") || looksWide(bytes, 1)) {
      return new String(bytes, UTF_16LE);
    }
    if (start.startsWith("feff") || looksWide(bytes, 0)) {
      return new String(bytes, UTF_16BE);
    }
    String text = new String(bytes, UTF_8);
    if (Arrays.equals(text.getBytes(UTF_8), bytes)) {
      return text;
    }
    text = new String(bytes, Charset.forName("windows-1252"));
    return FALSE_SPLICE
        .matcher(text.substring(start.startsWith("efbbbf") ? 3 : 0))
        .replaceAll("$1?");
  }

  /** Whether this is UTF-16 without a mark: ASCII has a zero as the high byte of its pair. */
  private static boolean looksWide(byte[] bytes, int high) {
    int pairs = Math.min(bytes.length / 2, 4096);
    long ascii =
        IntStream.range(0, pairs)
            .filter(i -> bytes[2 * i + high] == 0 && bytes[2 * i + 1 - high] != 0)
            .count();
    return ascii > 1 && ascii > pairs / 4;
  }
}
