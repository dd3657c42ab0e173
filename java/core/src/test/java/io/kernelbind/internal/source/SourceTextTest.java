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
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"})
  void aByteOrderMarkNamesTheEncoding(String charset) {
    assertThat(decode("\uFEFF" + CLEAN, charset)).isEqualTo(CLEAN);
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE", "windows-1252"})
  void theEncodingIsFoundWithoutAMark(String charset) {
    assertThat(decode(CLEAN, charset)).isEqualTo(CLEAN);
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
    String text = "#define A \"café\\\ns\"\n// Größe \\\nmore\n";
    assertThat(decode(text, "windows-1252")).isEqualTo(text);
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
}
