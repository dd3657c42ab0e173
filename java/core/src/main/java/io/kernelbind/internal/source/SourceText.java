package io.kernelbind.internal.source;

import static io.kernelbind.internal.Checks.unbuildable;

import io.kernelbind.internal.jni.Native;
import io.kernelbind.internal.jni.NativeLibrary;
import io.kernelbind.internal.source.Lexer.Token;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Turns source as editors save it into the plain text that every driver takes. */
public final class SourceText {
  /** The most source in one program, headers included. */
  public static final int MAX_SIZE = 16 << 20;

  /** What the decoder puts in place of bytes that are not UTF-8. */
  private static final String MALFORMED = "\uFFFD";

  /** What is left of plain letters that were saved as UTF-32, or as UTF-16 with no mark. */
  private static final Pattern WIDE = Pattern.compile("\\x00\\w\\x00");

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
          "('\\\\?\"'|\"[^\"\\\\\n]*+(?:\\\\.[^\"\\\\\n]*+)*+\")|("
              + INVISIBLE
              + ")|["
              + BLANK
              + "]");

  private SourceText() {}

  /** Decodes and cleans a file. Only its comments may be in an encoding that is not Unicode. */
  static String decode(String name, byte[] bytes) {
    if (MagicNumbers.isModule(bytes) || MagicNumbers.isSpirv(bytes)) {
      throw unbuildable(
          "%s is compiled code, not OpenCL C. Load it with Program.%s.",
          name, MagicNumbers.isModule(bytes) ? "module" : "spirv");
    }
    NativeLibrary.load();
    String text = Native.decode(bytes);
    if (WIDE.matcher(text).find()) {
      throw unbuildable(
          "%s has NUL between its letters, as UTF-32 has, and UTF-16 with no byte-order mark. Save"
              + " it as UTF-8.",
          name);
    }
    if (!text.contains(MALFORMED)) {
      return clean(text);
    }
    text = clean(FALSE_SPLICE.matcher(text).replaceAll("$1?"));
    for (Token token : Lexer.tokens(text)) {
      if (token.text().contains(MALFORMED)) {
        throw BuildLog.failure(
            name, text, token.line(), "a character here is not UTF-8; save the file as UTF-8");
      }
    }
    return text;
  }

  /** Ends every line with a line feed, and makes plain spaces of odd ones outside strings. */
  public static String clean(String text) {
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
}
