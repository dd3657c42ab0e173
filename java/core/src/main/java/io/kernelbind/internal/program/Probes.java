package io.kernelbind.internal.program;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kernelbind.internal.jni.Protocol.Code;
import io.kernelbind.internal.jni.Protocol.Form;
import io.kernelbind.internal.lifetime.DeviceContext;
import io.kernelbind.internal.source.BuildOptions;
import io.kernelbind.internal.source.Lexer;
import io.kernelbind.internal.source.Lexer.Token;
import io.kernelbind.internal.source.LineMap;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** Puts questions to a device's compiler, as a kernel that writes the answers to a buffer. */
final class Probes {
  /** The probe's buffer, a {@code global ulong*}. */
  static final String OUT = "kernelbind_out";

  private static final String KERNEL = "kernelbind_probe";

  private static final Pattern MACRO = Pattern.compile("(?!defined$)[A-Za-z_]\\w*");

  private Probes() {}

  /** Runs {@code body} after {@code context}, none of whose macros can change it. */
  static ByteBuffer run(
      DeviceContext device, String options, String context, String body, int bytes) {
    StringBuilder source = new StringBuilder(context).append('\n');
    source.append(LineMap.directive("<probe>", 1));
    for (String macro : macros(context)) {
      // A source may define an extension's macro for compilers that lack it.
      if (!macro.startsWith("cl_") && !macro.startsWith("__")) {
        source.append("#undef ").append(macro).append('\n');
      }
    }
    source.append(
        """
        #ifdef cl_khr_fp64
        #pragma OPENCL EXTENSION cl_khr_fp64 : enable
        #endif
        #ifdef cl_khr_fp16
        #pragma OPENCL EXTENSION cl_khr_fp16 : enable
        #endif
        __kernel void %s(__global unsigned long *%s) {
        %s}
        """
            .formatted(KERNEL, OUT, body));
    Code code =
        new Code(
            Form.SOURCE,
            source.toString().getBytes(UTF_8),
            BuildOptions.quiet(options),
            PointerAlignment.SCALAR);
    TrialBuild.ifRisky(device, code);
    try (Executable executable = Executable.build(device, code, false)) {
      return ByteBuffer.wrap(executable.probe(KERNEL, bytes)).order(ByteOrder.nativeOrder());
    }
  }

  /** Every macro that a text defines, under any condition. */
  static Set<String> macros(String text) {
    Set<String> names = new TreeSet<>();
    for (Token token : Lexer.tokens(text)) {
      if (token.is("define") && MACRO.matcher(token.macro()).matches()) {
        names.add(token.macro());
      }
    }
    return names;
  }
}
