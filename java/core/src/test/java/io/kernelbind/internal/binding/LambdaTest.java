package io.kernelbind.internal.binding;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class LambdaTest {
  @Test
  void aBlockMustReturnOnEveryPath() {
    for (String body :
        List.of(
            "if (x) return 1; else if (y) return 2; else { return 3; }",
            "for (int i = 0; ; i++) if (i > x) return i;",
            "while (1) { switch (x) { case 1: break; } if (x++) return 1; }",
            "do { return 1; } while (x);",
            "switch (x) { case 1: x++; case 2: return 1; default: return 2; }",
            "again: if (x > 9) return x; x++; goto again;",
            "_Pragma(\"unroll\") for (;;) { return (S) {1, 2}; }",
            "EACH(i) { x += i; } return x ? 1 : 2;",
            "\n#if A\nreturn 1;\n#elif B\nreturn 2;\n#else\nreturn 3;\n#endif\n")) {
      Lambda.parse("x -> {" + body + "}").checkReturns();
    }
    for (String body :
        List.of(
            "",
            "/* return 1; */",
            "if (x) return 1; else if (y) return 2;",
            "if (x) if (y) return 1; else return 2;",
            "for (int i = 0; i < x; i++) return i;",
            "while (1) { if (x) break; return 1; }",
            "do { if (x) continue; return 1; } while (y);",
            "switch (x) { case 1: return 1; case 2: return 2; }",
            "switch (x) { case 1: break; default: return 2; }",
            "if (x) goto out; return 1; out: ;",
            "\n#ifdef A\nreturn 1;\n#endif\n")) {
      assertThatIllegalArgumentException()
          .as(body)
          .isThrownBy(() -> Lambda.parse("x -> {" + body + "}").checkReturns());
    }
  }

  @Test
  void writesAreToldFromWhatOnlyLooksLikeThem() {
    for (String body : List.of("x = 1", "x[i].a++", "--x", "x /**/ <<= 2", "x->a += 1")) {
      assertThat(Lambda.parse("x -> " + body).assigns("x")).as(body).isTrue();
    }
    for (String body :
        List.of(
            "x /* x++ */", "x <= 1", "1 - -x", "p.x = 1", "f(\"x = 1\")", "{ { int x = 1; } }")) {
      assertThat(Lambda.parse("x -> " + body).assigns("x")).as(body).isFalse();
    }
  }

  @Test
  void aNameIsUsedAfterAWriteOnlyIfAPathLeadsThere() {
    for (String body :
        List.of(
            "y = 1, x",
            "{ y++; return x; }",
            "{ while (x) y = 1; }",
            "{ f(&y); g(x); }",
            "{ put((float *) &y); return x; }",
            "{ float *p = (float *) &y; *p = 5; return x; }",
            "{ SET(y, 5); return x; }",
            "1 + STORE_THEN_READ(x, y)",
            "{ BUMP; return x; }",
            "{ (y) = 5; return x; }",
            "++(y) + x")) {
      assertThat(Lambda.parse("(x, y) -> " + body).namesAfterWriting("y")).as(body).contains("x");
    }
    for (String body :
        List.of(
            "y = y + (float) sqrt(x)",
            "y = x < 0 ? -x : f(x, x)",
            "{ if (y) { y = 1; return; } y += x; p.x = y; }")) {
      assertThat(Lambda.parse("(x, y) -> " + body).namesAfterWriting("y"))
          .as(body)
          .doesNotContain("x");
    }
  }

  @Test
  void anyTextIsReadOrRefused() {
    String[] parts =
        ("if else for while do switch case default return break goto x : ; , = () (;;) {} { }"
                + " \n#if\n \n#else\n \n#endif\n . -> ++")
            .split(" ", -1);
    var random = new Random(8);
    for (int round = 0; round < 5000; round++) {
      var text = new StringBuilder("x -> {");
      random.ints(random.nextInt(9), 0, parts.length).forEach(i -> text.append(" " + parts[i]));
      Throwable thrown = catchThrowable(() -> Lambda.parse(text + "}").namesAfterWriting("x"));
      assertThat(thrown == null || thrown instanceof IllegalArgumentException)
          .as("%s", text)
          .isTrue();
    }
  }
}
