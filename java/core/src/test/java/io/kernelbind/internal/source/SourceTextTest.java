package io.kernelbind.internal.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kernelbind.Fixtures;
import java.nio.charset.Charset;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SourceTextTest {
  private static final String CLEAN = "// Größe\n#define A \\\n  1\nint a = A;\n";

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
  void aByteOrderMarkNamesTheEncoding(String charset) {
    assertThat(decode("\uFEFF" + CLEAN, charset)).isEqualTo(CLEAN);
  }

  @ParameterizedTest
  @CsvSource({"UTF-16LE, false", "UTF-16BE, false", "UTF-32LE, true", "UTF-32BE, true"})
  void otherWideEncodingsAreRefusedWithTheCause(String charset, boolean marked) {
    assertThatThrownBy(() -> decode((marked ? "\uFEFF" : "") + CLEAN, charset))
        .hasMessageContainingAll("k.cl", "UTF-32", "UTF-16", "Save it as UTF-8");
  }

  @ParameterizedTest
  @ValueSource(strings = {"printf(\"Größe\");", "#define A 'ß'", "int größe;", "int\u00A0a;"})
  void aLegacyEncodingIsRefusedWhereItWouldBeMisread(String line) {
    assertThatThrownBy(() -> decode("/* Größe */\r\n" + line, "windows-1252"))
        .hasMessageContainingAll("k.cl:2:", "save the file as UTF-8");
    assertThat(decode(line + " // \uD83D\uDE00\n", "UTF-8"))
        .isEqualTo(line.replace('\u00A0', ' ') + " // \uD83D\uDE00\n");
  }

  @ParameterizedTest
  @CsvSource({"Shift_JIS, 一覧表", "GBK, 誠", "Big5, 成功"})
  void aCommentInADoubleByteEncodingEndsWithItsLine(String charset, String comment) {
    assertThat(comment.getBytes(Charset.forName(charset))).endsWith('\\');
    for (String end : List.of("\n", "\r\n", " \n")) {
      assertThat(decode("a = 1; // " + comment + end + "a++;\n", charset))
          .startsWith("a = 1; // ")
          .endsWith("\na++;\n")
          .doesNotContain("\\");
    }
  }

  @Test
  void otherLinesOfALegacyEncodingAreStillContinued() {
    String text = "#define A /* é */ \\\n1 // é\n// Café \\\nmore\n";
    assertThat(decode(text, "windows-1252")).isEqualTo(text.replace('é', '\uFFFD'));
  }

  @Test
  void everyLineEndIsTheSame() {
    for (String end : List.of("\r\n", "\r", "\r\r\n")) {
      assertThat(SourceText.clean(CLEAN.replace("\n", end))).isEqualTo(CLEAN);
    }
    assertThat(SourceText.clean(CLEAN.strip())).isEqualTo(CLEAN);
  }

  @Test
  void pastedTextLosesItsOddCharacters() {
    assertThat(SourceText.clean("\033[1;34mint\033[0m\u00A0a\u200B\0= 1;\032"))
        .isEqualTo("int a = 1; \n");
  }

  @Test
  void stringsKeepTheirs() {
    String line = "printf(\"\033[1m\u00A0\\\"\u200B$1\");\n";
    assertThat(SourceText.clean(line)).isEqualTo(line);
  }

  @Test
  void compiledCodeIsNotTakenForSource() {
    assertThatThrownBy(() -> SourceText.decode("k.cl", Fixtures.bytes("shapes.spv")))
        .hasMessageContaining("Program.spirv");
    assertThatThrownBy(() -> SourceText.decode("k.cl", Fixtures.bytes("version1.kbm")))
        .hasMessageContaining("Program.module");
    assertThat(SourceText.decode("k.cl", "".getBytes(UTF_8))).isEqualTo("\n");
  }

  private static String decode(String text, String charset) {
    return SourceText.decode("k.cl", text.getBytes(Charset.forName(charset)));
  }

  @Test
  void aQuoteInACharacterBeginsNoString() {
    assertThat(SourceText.clean("c == '\"'\u00A0|| c == '\"'"))
        .isEqualTo("c == '\"' || c == '\"'\n");
  }
}
