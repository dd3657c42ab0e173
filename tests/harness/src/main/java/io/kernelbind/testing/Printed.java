package io.kernelbind.testing;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.Charset;
import java.util.concurrent.Callable;

/** The exit status of a program that ran in this JVM, and what it printed. */
public record Printed(int status, String out, String err) {
  /** Runs a program with the standard streams redirected, so only one may run at a time. */
  public static Printed by(Callable<Integer> program) throws Exception {
    PrintStream realOut = System.out;
    PrintStream realErr = System.err;
    Charset charset = Charset.defaultCharset();
    var out = new ByteArrayOutputStream();
    var err = new ByteArrayOutputStream();
    System.setOut(new PrintStream(out, true, charset));
    System.setErr(new PrintStream(err, true, charset));
    try {
      return new Printed(program.call(), out.toString(charset), err.toString(charset));
    } finally {
      System.setOut(realOut);
      System.setErr(realErr);
    }
  }

  /** Fails unless the status is zero, and returns the output. */
  public String success() {
    if (status != 0) {
      throw new AssertionError("The program ended with status " + status + ":\n" + err);
    }
    return out;
  }

  /** Fails if the status is zero or a stack trace was printed, and returns the message. */
  public String refusal() {
    if (status == 0 || err.contains("\tat ")) {
      throw new AssertionError("Expected a refusal, but got status " + status + ":\n" + out + err);
    }
    return err;
  }
}
