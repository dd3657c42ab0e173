package io.kernelbind.internal.call;

import io.kernelbind.Parameter;
import io.kernelbind.internal.Types;
import io.kernelbind.internal.jni.Dialogue.Entry;
import io.kernelbind.internal.jni.Dialogue.Role;
import io.kernelbind.internal.jni.Dialogue.Tiled;
import io.kernelbind.internal.program.Appendix;
import io.kernelbind.internal.program.Compiler;
import io.kernelbind.internal.program.Executable;
import io.kernelbind.internal.program.Signature;
import io.kernelbind.internal.program.Translated;
import io.kernelbind.internal.translation.JavaKernel;
import io.kernelbind.internal.translation.Variant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** The kernels in Java of one session, and the code that it has built for them. Thread-safe. */
final class JavaCalls {
  /** How many programs it keeps for other classes than those of the bind. */
  private static final int MOST_KEPT = 128;

  /** One of a variant's kernels on the device. Its signature names all that it takes. */
  record Version(Entry entry, int kernel, Signature signature, boolean canFail) {}

  /** It refers to no class. */
  static final class Code {
    final Executable executable;
    final Version checked;
    final @Nullable Version proven;
    final @Nullable Version tiled;

    /** How many calls are about to use it, or negative once it has been dropped. */
    private final AtomicInteger users = new AtomicInteger();

    private volatile long lastUse;

    private Code(
        Executable executable, Version checked, @Nullable Version proven, @Nullable Version tiled) {
      this.executable = executable;
      this.checked = checked;
      this.proven = proven;
      this.tiled = tiled;
    }

    void release() {
      users.decrementAndGet();
    }
  }

  private final Session session;
  final Translated translated;
  private final Executable first;

  /** By the index of its signature. */
  private final Map<Integer, JavaKernel> kernels = new HashMap<>();

  private final Map<Variant, Code> codes = Collections.synchronizedMap(new WeakHashMap<>());

  /** The code that is not the bind's, even if its variant has gone, until it is dropped. */
  private final Set<Code> later = ConcurrentHashMap.newKeySet();

  private long uses;

  JavaCalls(Session session, Translated translated, Executable first, List<Signature> signatures) {
    this.session = session;
    this.translated = translated;
    this.first = first;
    List<String> names = signatures.stream().map(Signature::name).toList();
    for (JavaKernel kernel : translated.program().kernels) {
      int index = names.indexOf(kernel.method.getName());
      Entry checked = kernel.first.translation.checked();
      kernels.put(index, kernel);
      codes.put(
          kernel.first,
          code(
              first,
              kernel.first,
              signatures.get(index),
              entry ->
                  entry.equals(checked) ? index : names.indexOf(Appendix.PREFIX + entry.name())));
    }
  }

  /** Null unless the launch's kernel is in Java. */
  @Nullable JavaLaunch begin(Launch launch) {
    JavaKernel kernel = kernels.get(launch.callee.kernel());
    return kernel == null ? null : new JavaLaunch(launch, this, kernel);
  }

  /**
   * Adds to a launch all that its kernel takes beside the declared arguments. The caller releases
   * the call once it has been submitted.
   *
   * @param ended how many turns had ended before the call was prepared
   */
  JavaCall complete(JavaLaunch java, JavaCall call, long ended) {
    Launch launch = java.launch;
    boolean isComplete = false;
    try {
      call.takeTurn();
      // What it has copied may have been written by the call whose turn it has waited for.
      while (call.hasTurnOnPool() && Turns.ended() != ended) {
        JavaCall again = java.prepare();
        boolean isSame = again.takeTurnFrom(call);
        call = again;
        if (isSame) {
          break;
        }
        ended = -1;
        call.takeTurn();
      }
      call.complete(take(call.variant, launch.callee.signature()));
      isComplete = true;
      return call;
    } finally {
      if (!isComplete) {
        call.release();
      }
    }
  }

  private Code take(Variant variant, Signature declared) {
    while (true) {
      Code code = codes.get(variant);
      code = code != null ? code : build(variant, declared);
      if (code.users.getAndUpdate(users -> users < 0 ? users : users + 1) >= 0) {
        code.lastUse = ++uses; // A count that is lost only changes which code is dropped.
        return code;
      }
    }
  }

  private Code build(Variant variant, Signature declared) {
    Compiler.Built built =
        Compiler.compile(session.device, translated.recipeOf(variant), session.timed);
    List<String> names = built.signatures().stream().map(Signature::name).toList();
    Code code = code(built.executable(), variant, declared, entry -> names.indexOf(entry.name()));
    code.lastUse = Long.MAX_VALUE;
    Code known = codes.putIfAbsent(variant, code);
    if (known == null) {
      later.add(code);
    }
    if (known != null || session.isDisposed()) {
      code.executable.close();
    }
    Code dropped = later.size() > MOST_KEPT ? dropOldest() : null;
    if (dropped != null) {
      Batches.nowOrAtEnd(dropped.executable::close);
    }
    return known != null ? known : code;
  }

  private @Nullable Code dropOldest() {
    synchronized (codes) {
      Code oldest = later.stream().min(Comparator.comparingLong(it -> it.lastUse)).orElse(null);
      if (oldest == null || !oldest.users.compareAndSet(0, -1)) {
        return null;
      }
      codes.values().remove(oldest);
      later.remove(oldest);
      return oldest;
    }
  }

  private static Code code(
      Executable executable, Variant variant, Signature declared, ToIntFunction<Entry> index) {
    Function<Entry, Version> version =
        entry -> {
          var parameters = new ArrayList<Parameter>();
          boolean canFail = false;
          for (long input : entry.inputs()) {
            canFail |= variant.translation.inputs().get((int) input).role() == Role.RECORD;
            parameters.add(
                new Parameter(
                    variant.nameOf((int) input),
                    "",
                    Parameter.Space.PRIVATE,
                    false,
                    false,
                    Types.OBJECT));
          }
          return new Version(
              entry,
              index.applyAsInt(entry),
              new Signature(variant.title(declared.name()), parameters),
              canFail);
        };
    Entry proven = variant.translation.proven();
    Tiled tiled = variant.translation.tiled();
    return new Code(
        executable,
        version.apply(variant.translation.checked()),
        proven == null ? null : version.apply(proven),
        tiled == null ? null : version.apply(tiled.entry()));
  }

  /** It must not refer to the session, so that a forgotten one is reclaimed. */
  Runnable closer() {
    Set<Code> all = later;
    Executable own = first;
    return () -> {
      own.close();
      all.forEach(code -> code.executable.close());
    };
  }
}
