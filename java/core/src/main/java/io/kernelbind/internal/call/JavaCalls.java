package io.kernelbind.internal.call;

import io.kernelbind.internal.jni.Dialogue.Entry;
import io.kernelbind.internal.program.Appendix;
import io.kernelbind.internal.program.Compiler;
import io.kernelbind.internal.program.Executable;
import io.kernelbind.internal.program.Signature;
import io.kernelbind.internal.program.Translated;
import io.kernelbind.internal.translation.Gathering;
import io.kernelbind.internal.translation.JavaKernel;
import io.kernelbind.internal.translation.Variant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;

/** The kernels in Java of one session, and the code that it has built for them. Thread-safe. */
final class JavaCalls {
  /** A variant's code on the device, with the indices of its two kernels. */
  record Code(Executable executable, int checked, int proven) {}

  private final Session session;
  private final Translated translated;

  /** By the index of a kernel's signature. */
  private final Map<Integer, JavaKernel.Variants> kernels = new HashMap<>();

  /** Code whose variant has been dropped is reclaimed with it. */
  private final Map<Variant, Code> codes = Collections.synchronizedMap(new WeakHashMap<>());

  JavaCalls(
      Session session, Translated translated, Executable executable, List<Signature> signatures) {
    this.session = session;
    this.translated = translated;
    List<String> names = signatures.stream().map(Signature::name).toList();
    for (JavaKernel kernel : translated.program().kernels) {
      Entry proven = kernel.first.translation.proven();
      int index = names.indexOf(kernel.method.getName());
      kernels.put(index, kernel.new Variants());
      codes.put(
          kernel.first,
          new Code(
              executable,
              index,
              proven == null ? -1 : names.indexOf(Appendix.PREFIX + proven.name())));
    }
  }

  /**
   * Adds to a launch all that its kernel takes beside the declared arguments, if that is in Java.
   */
  void complete(Launch launch) {
    JavaKernel.Variants variants = kernels.get(launch.callee.kernel());
    if (variants != null) {
      Gathering gathering = variants.gather(launch.declared(), launch.isMarked(), launch::claim);
      new JavaCall(launch, gathering).complete(codeOf(gathering.variant));
    }
  }

  private Code codeOf(Variant variant) {
    Code known = codes.get(variant);
    if (known != null) {
      return known;
    }
    Compiler.Built built =
        Compiler.compile(session.device, translated.recipeOf(variant), session.timed);
    List<String> names = built.signatures().stream().map(Signature::name).toList();
    Entry proven = variant.translation.proven();
    var code =
        new Code(
            built.executable(),
            names.indexOf(variant.translation.checked().name()),
            proven == null ? -1 : names.indexOf(proven.name()));
    known = codes.putIfAbsent(variant, code);
    if (known != null || session.isDisposed()) {
      code.executable.close();
    }
    return known != null ? known : code;
  }

  /** It must not refer to the session, so that a forgotten one is reclaimed. */
  Runnable closer(Executable first) {
    Map<Variant, Code> all = codes;
    return () -> {
      first.close();
      for (Code code : all.values().toArray(new Code[0])) {
        code.executable.close();
      }
    };
  }
}
