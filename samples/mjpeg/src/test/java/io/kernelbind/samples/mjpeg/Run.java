package io.kernelbind.samples.mjpeg;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Arrays;

/** One run of the encoder's command line. */
record Run(int status, String out, String err) {
  static Run of(Object... arguments) {
    var out = new StringWriter();
    var err = new StringWriter();
    String[] words = Arrays.stream(arguments).map(String::valueOf).toArray(String[]::new);
    int status = new Mjpeg().execute(new PrintWriter(out), new PrintWriter(err), words);
    return new Run(status, out.toString(), err.toString());
  }

  static String succeed(Object... arguments) {
    Run run = of(arguments);
    assertThat(run.status).as(run.err).isZero();
    assertThat(run.out).contains("Driver objects left: 0");
    return run.out;
  }
}
