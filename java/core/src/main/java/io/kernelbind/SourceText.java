package io.kernelbind;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Turns source as editors save it into the plain text that every driver takes. */
final class SourceText {
  /** The most source in one program, headers included. */
  static final int MAX_SIZE = 16 << 20;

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
    if (ModuleFile.hasMagic(bytes) || SpirvModule.hasMagic(bytes)) {
      throw new BuildException(
          "%s is compiled code, not OpenCL C. Load it with Program.%s."
              .formatted(name, ModuleFile.hasMagic(bytes) ? "module" : "spirv"),
          "");
    }
    return clean(characters(bytes));
  }

  /** Ends every line with a line feed, and makes plain spaces of odd ones outside strings. */
  static String clean(String text) {
    String clean = text.indexOf('\r') < 0 ? text : LINE_END.matcher(text).replaceAll("\n");
    if (ODD.matcher(clean).find()) {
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
    if (startsWith(bytes, 0xFF, 0xFE, 0, 0)) {
      return new String(bytes, Charset.forName("UTF-32LE"));
    }
    if (startsWith(bytes, 0, 0, 0xFE, 0xFF)) {
      return new String(bytes, Charset.forName("UTF-32BE"));
    }
    if (startsWith(bytes, 0xFF, 0xFE) || looksWide(bytes, 1)) {
      return new String(bytes, UTF_16LE);
    }
    if (startsWith(bytes, 0xFE, 0xFF) || looksWide(bytes, 0)) {
      return new String(bytes, UTF_16BE);
    }
    int start = startsWith(bytes, 0xEF, 0xBB, 0xBF) ? 3 : 0;
    int length = bytes.length - start;
    try {
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes, start, length)).toString();
    } catch (CharacterCodingException e) {
      String text = new String(bytes, start, length, Charset.forName("windows-1252"));
      return FALSE_SPLICE.matcher(text).replaceAll("$1?");
    }
  }

  /** Whether this is UTF-16 without a mark: ASCII has a zero as the high byte of its pair. */
  private static boolean looksWide(byte[] bytes, int high) {
    int pairs = Math.min(bytes.length / 2, 4096);
    int ascii = 0;
    for (int i = 0; i < pairs; i++) {
      if (bytes[2 * i + high] == 0 && bytes[2 * i + 1 - high] != 0) {
        ascii++;
      }
    }
    return ascii > 1 && ascii > pairs / 4;
  }

  private static boolean startsWith(byte[] bytes, int... prefix) {
    for (int i = 0; i < prefix.length; i++) {
      if (i >= bytes.length || bytes[i] != (byte) prefix[i]) {
        return false;
      }
    }
    return true;
  }
}
