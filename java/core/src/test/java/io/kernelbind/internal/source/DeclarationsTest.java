package io.kernelbind.internal.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.kernelbind.internal.source.Declarations.Shape;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

class DeclarationsTest {
  @Test
  void membersAreFoundThroughTypedefsAndAttributes() {
    Shape shape =
        declarations(
                """
                typedef struct node Node;
                typedef float row[3];
                constant int table[] = {1, 2}, other = 3;
                int f(int a) { struct node { int hidden; } n; return a; }
                struct __attribute__((packed)) node {
                  unsigned long int a, b[2][N + (1)] __attribute__((aligned(16)));
                  row rows[2];
                  enum { X = 1, Y } choice;
                  global Node *next;
                  struct inner { int c; };
                  _Static_assert(sizeof(int) == 4, "no member");
                };
                typedef const Node Alias;
                """)
            .shapeOf("Alias");

    assertThat(shape.body().name).isEqualTo("Node");
    assertThat(shape.body().understood).isTrue();
    assertThat(shape.body().members)
        .extracting(member -> member.name() + member.shape().rank())
        .containsExactly("a0", "b2", "rows2", "choice0", "next0");
  }

  @Test
  void aPointerToAnArrayIsNoArrayOfPointers() {
    Declarations declarations = declarations("typedef int (*A)[3]; typedef int *B[3];");
    assertThat(declarations.shapeOf("A").rank()).isZero();
    assertThat(declarations.shapeOf("A").pointee().rank()).isOne();
    assertThat(declarations.shapeOf("B").rank()).isOne();
  }

  @Test
  void aStructWithBitFieldsIsLeftOpaque() {
    Declarations declarations = declarations("struct A { int a; struct { int b : 3; }; };");
    assertThat(declarations.shapeOf("struct A").body().understood).isFalse();
  }

  @Test
  void theWordStructIsPutRight() {
    Declarations declarations = declarations("struct A { int a; }; typedef struct { int b; } B;");
    assertThat(declarations.spelling("A")).isEqualTo("struct A");
    assertThat(declarations.spelling("struct B")).isEqualTo("B");
  }

  @Test
  void anOutlineDropsStatementsAndTablesButNoMember() {
    assertThat(words("int t[] = {1, 2}; void f() { g(); x = 1; } S(a) { enum { A = 1 } e; };"))
        .containsExactly("int t [ ] = { } ; void f ( ) { } S ( a ) { enum { } e ; } ;".split(" "));
  }

  @Test
  void aTableLosesItsRowsButKeepsItsDirectives() {
    String outline = Outline.of("int t[] = {1,\n#ifdef A\n{2},\n#define B\n#endif\n3};");
    assertThat(outline.lines().filter(line -> !line.isBlank()))
        .containsExactly(" int t[] = {", "#ifdef A", "#define B", "#endif", "};");
  }

  @Test
  void whatAConditionMayHideEmptiesNoStruct() {
    assertThat(words("struct S { int a;\n#ifdef __cplusplus\nS& operator=(S);\n#endif\n};"))
        .contains("a");
    assertThat(words("#if A\nint t[] = {\n#else\nstruct S {\n#endif\nint a; };")).contains("a");
  }

  @Property(tries = 500, seed = "1")
  void laterTextNeverChangesAnEarlierType(@ForAll("soup") List<String> soup) {
    Declarations declarations =
        declarations("typedef struct { int kept; } First; " + String.join(" ", soup));
    assertThat(declarations.shapeOf("First").body().members)
        .extracting(Declarations.Member::name)
        .containsExactly("kept");
  }

  @Provide
  Arbitrary<List<String>> soup() {
    String words = "typedef struct union enum int a b { } ( ) [ ] * , ; = __attribute__ typeof";
    return Arbitraries.of(words.split(" ")).list().ofMaxSize(40);
  }

  private static Declarations declarations(String text) {
    return new Declarations(words(text));
  }

  private static List<String> words(String text) {
    return Lexer.words(Outline.of(text));
  }
}
