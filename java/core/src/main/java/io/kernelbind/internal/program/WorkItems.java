package io.kernelbind.internal.program;

import io.kernelbind.BuildException;
import io.kernelbind.internal.lifetime.DeviceContext;
import io.kernelbind.internal.program.Appendix.Function;
import io.kernelbind.internal.source.Lexer;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/**
 * Refuses a user's text that comes to ask about its work-item, through any function or macro. An
 * item takes many elements, so the answer would mean nothing, and a barrier could hang.
 */
public final class WorkItems {
  private static final Pattern BUILT_IN =
      Pattern.compile(
          "get_((global|local|group|sub_group|sub_group_local)_(id|size|offset|linear_id)"
              + "|num_(sub_)?groups|enqueued_local_size)|barrier|async_work_group_(strided_)?copy"
              + "|(work|sub)_group_(barrier|all|any|broadcast|(reduce|scan_..clusive)_(add|min|max))");

  /** Macros may paste a name together. */
  private static final Pattern PART = Pattern.compile("get_|barrier|_group_");

  private static final Pattern CALL = Pattern.compile("\\w\\s*\\(|/\\*|//|#");
  private static final String ROOT = Appendix.PREFIX + "text";

  private WorkItems() {}

  public static boolean isAskedBy(String function) {
    return BUILT_IN.matcher(function).matches();
  }

  public static String refusal(String subject, String function) {
    return "%s calls %s, but an element is no work-item; use index for its position, or write a kernel"
        .formatted(subject, function);
  }

  /** The driver's preprocessor is asked only if the words leave room for such a call. */
  static void check(
      Supplier<DeviceContext> device, String options, String source, List<Function> functions) {
    var text = new StringBuilder(source);
    Set<String> macros = functions.isEmpty() ? Set.of() : Probes.macros(source);
    for (int index = 0; index < functions.size(); index++) {
      String body = functions.get(index).body();
      if (CALL.matcher(body).find() || Lexer.words(body).stream().anyMatch(macros::contains)) {
        text.append("void " + ROOT + index + "() {\n" + body + "\n}\n");
      }
    }
    if (text.length() == source.length() || !PART.matcher(text).find()) {
      return;
    }
    Calls calls;
    try {
      calls = new Calls(new Preprocessor(device.get(), options).words(text.toString()));
    } catch (BuildException e) {
      calls = new Calls(Lexer.words(text.toString())); // It shows the calls that no macro makes.
    }
    for (int index = 0; index < functions.size(); index++) {
      follow(functions.get(index), ROOT + index, calls);
    }
  }

  private static void follow(Function function, String root, Calls calls) {
    for (Calls.Call call : calls.builtInsReachedFrom(root)) {
      if (isAskedBy(call.callee())) {
        String subject =
            call.caller().equals(root) ? "the text" : "it comes to " + call.caller() + ", which";
        throw function.refusal(refusal(subject, call.callee()));
      }
    }
  }
}
