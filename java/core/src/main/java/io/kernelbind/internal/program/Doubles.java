package io.kernelbind.internal.program;

import static io.kernelbind.internal.Checks.unbuildable;

import io.kernelbind.BuildException;
import io.kernelbind.DataType.Scalar;
import io.kernelbind.internal.Types;
import io.kernelbind.internal.lifetime.DeviceContext;
import io.kernelbind.internal.source.BuildLog;
import io.kernelbind.internal.source.Lexer;
import io.kernelbind.internal.source.Lexer.Token;
import io.kernelbind.internal.source.LineMap;
import java.util.List;

/** Refuses {@code double} on a device without it, where a driver might quietly use floats. */
final class Doubles {
  private Doubles() {}

  /** Checks the text that no condition encloses. The rest is for the compiler to judge. */
  static void checkSource(DeviceContext device, String origin, String source) {
    if (areSupported(device)) {
      return;
    }
    int conditions = 0;
    for (Token token : Lexer.tokens(source)) {
      conditions += token.opens() ? 1 : token.is("endif") ? -1 : 0;
      if (token.is("define") && token.macro().startsWith("double")) {
        return;
      }
      if (conditions == 0 && token.text().matches("double(2|3|4|8|16)?")) {
        String headline = refusal(device, origin);
        LineMap.Place place = new LineMap(source).joined(token.line());
        throw place == null
            ? new BuildException(headline, "")
            : BuildLog.failure(headline, List.of(place.error("double needs cl_khr_fp64")), "");
      }
    }
  }

  static void checkSignatures(DeviceContext device, String origin, List<Signature> signatures) {
    if (areSupported(device)) {
      return;
    }
    for (Signature signature : signatures) {
      if (signature.parameters().stream().anyMatch(p -> Types.contains(p.type(), Scalar.DOUBLE))) {
        throw unbuildable("%s\n%s", refusal(device, origin), signature);
      }
    }
  }

  /** Whether the lack of doubles is why a build failed. */
  static boolean explain(DeviceContext device, String log) {
    return !areSupported(device) && (log.contains("cl_khr_fp64") || log.contains("'double"));
  }

  static String refusal(DeviceContext device, String origin) {
    return "%s uses double, but %s lacks cl_khr_fp64. Use float, or another device."
        .formatted(origin, device.name());
  }

  static boolean areSupported(DeviceContext device) {
    return device.extensions.contains("cl_khr_fp64");
  }
}
