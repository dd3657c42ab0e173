package io.kernelbind.tests.java;

import org.junit.jupiter.api.Test;

/** An item's own objects keep their identity, wherever it has put them. */
class IdentityTest {
  static final class Token {
    final int value;

    Token(int value) {
      this.value = value;
    }
  }

  @Test
  void objectsMayBeStoredBeforeTheyAreCompared() {
    try (Both both = new Both()) {
      both.agree(
          i -> {
            Token first = new Token(i);
            Token[] tokens = {first, new Token(i), first, new Token(1)};
            return tokens[i & 3] == tokens[i >> 2 & 3] ? tokens[i & 3].value : -1;
          });
    }
  }
}
