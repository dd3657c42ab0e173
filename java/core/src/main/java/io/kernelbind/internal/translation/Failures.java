package io.kernelbind.internal.translation;

import io.kernelbind.BuildException;
import io.kernelbind.Diagnostic;
import io.kernelbind.KernelbindException;
import io.kernelbind.internal.Checks;
import io.kernelbind.internal.jni.Decoder;
import io.kernelbind.internal.jni.Dialogue.Fault;
import io.kernelbind.internal.jni.Dialogue.Faults;
import io.kernelbind.internal.jni.Dialogue.FieldName;
import io.kernelbind.internal.jni.Dialogue.Frame;
import io.kernelbind.internal.jni.Dialogue.Outcome;
import io.kernelbind.internal.jni.Native;
import io.kernelbind.internal.memory.Element;
import java.lang.module.ModuleDescriptor;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Makes Java's exception of the record that a failed item has left. */
final class Failures {
  /** Where the values start in a record, and where the numbers of the faults do. */
  private static final int VALUES = 4;

  private static final int TRACE = 20;
  private static final String OURS = Checks.class.getPackageName();

  private Failures() {}

  static void rethrow(Variant variant, int[] record, String where) {
    Faults faults = Faults.read(new Decoder(variant.translation.faults()));
    // A reduction's item takes many numbers, so its id would mislead.
    boolean isReduction =
        faults.sites().stream()
            .anyMatch(
                it ->
                    it.frame().owner().startsWith(OURS)
                        && it.frame().method().matches("(sum|fold).*"));
    String item = isReduction ? "" : "item " + item(variant, record) + " of ";
    Throwable thrown = null;
    var frames = new ArrayList<StackTraceElement>();
    int wrappedAt = -1;
    String wrapper = "";
    for (int at = TRACE; at < variant.translation.record(); at++) {
      if (record[at] == 0) {
        continue;
      }
      Fault fault = faults.faults().get(record[at] - 1);
      thrown = thrown != null ? thrown : make(variant, fault, record, ", in " + item + where);
      for (long site = fault.site(); site >= 0; site = faults.sites().get((int) site).caller()) {
        Frame frame = faults.sites().get((int) site).frame();
        boolean isWrapped =
            frame.wrapper().endsWith("MatchException")
                || thrown instanceof IndexOutOfBoundsException;
        if (!frame.wrapper().isEmpty() && isWrapped && !frames.isEmpty()) {
          wrappedAt = frames.size();
          wrapper = frame.wrapper().replace('/', '.');
        }
        frames.add(element(frame, variant.kinds.named(frame.owner())));
      }
    }
    frames.addAll(List.of(new Throwable().getStackTrace()));
    Objects.requireNonNull(thrown).setStackTrace(frames.toArray(new StackTraceElement[0]));
    Class<?> match = wrappedAt < 0 ? null : Class.forName(Object.class.getModule(), wrapper);
    if (match != null) {
      thrown = ((Throwable) Native.throwable(match, thrown.toString())).initCause(thrown);
      thrown.setStackTrace(
          frames.subList(wrappedAt, frames.size()).toArray(new StackTraceElement[0]));
    }
    Failures.<RuntimeException>raise(thrown);
  }

  @SuppressWarnings("unchecked") // The kernel has thrown it, whether or not it is checked.
  private static <T extends Throwable> void raise(Throwable thrown) throws T {
    throw (T) thrown;
  }

  /** It prints as the JVM's does, which names no built-in loader and no version of the JDK's. */
  private static StackTraceElement element(Frame frame, @Nullable Class<?> owner) {
    ClassLoader loader = owner == null ? null : owner.getClassLoader();
    ModuleDescriptor module = owner == null ? null : owner.getModule().getDescriptor();
    boolean isJdk = loader == null || loader == ClassLoader.getPlatformClassLoader();
    return new StackTraceElement(
        loader == null || isJdk || loader == ClassLoader.getSystemClassLoader()
            ? null
            : loader.getName(),
        module == null ? null : module.name(),
        module == null || isJdk ? null : module.rawVersion().orElse(null),
        frame.owner(),
        frame.method(),
        frame.file().isEmpty() ? null : frame.file(),
        frame.line() > 0 ? frame.line() : -1);
  }

  private static String item(Variant variant, int[] record) {
    int asked = variant.translation.dimensions();
    int dimensions = record[3] != 0 || asked >= 4 ? 3 : record[2] != 0 || asked >= 2 ? 2 : 1;
    String ids = Arrays.toString(Arrays.copyOfRange(record, 1, 1 + dimensions));
    return dimensions == 1 ? String.valueOf(record[1]) : ids.replace('[', '(').replace(']', ')');
  }

  private static Throwable make(Variant variant, Fault fault, int[] record, String item) {
    int first = record[VALUES];
    return switch (fault.cause()) {
      case INDEX ->
          new ArrayIndexOutOfBoundsException(
              (fault.text().isEmpty()
                      ? "Index " + first + " out of bounds for length " + record[VALUES + 2]
                      : fault.text())
                  + item);
      case DIVISOR -> new ArithmeticException("/ by zero" + item);
      case SIZE -> new NegativeArraySizeException(first + item);
      case NULL -> new NullPointerException(fault.text() + item);
      case CAST -> new ClassCastException(fault.text() + item);
      case STORE -> new ArrayStoreException(fault.text() + item);
      case SHARE ->
          new KernelbindException(
              "Element %s of '%s' lies outside what its @Split promises%s; correct the mark or its halo, or leave it whole"
                  .formatted(
                      first, variant.translation.inputs().get(fault.subject()).name(), item));
      case BARRIER, CALL ->
          new IllegalStateException(
              "This barrier was reached by only some items of the work-group" + item);
      case THROWN ->
          thrown(
              variant,
              fault,
              record,
              fault.text().isEmpty() ? item.substring(2) : fault.text() + item);
    };
  }

  private static Throwable thrown(Variant variant, Fault fault, int[] record, String message) {
    var thrown = (Throwable) Native.throwable(variant.kinds.numbered(fault.subject()), message);
    ByteBuffer values =
        ByteBuffer.allocate(Integer.BYTES * record.length).order(ByteOrder.LITTLE_ENDIAN);
    values.asIntBuffer().put(record);
    try {
      for (int index = 0; index < fault.fields().size(); index++) {
        FieldName name = fault.fields().get(index);
        Field field = Members.field(variant.kinds.numbered(name.owner()), name.name());
        int at = Integer.BYTES * VALUES + Long.BYTES * index;
        int kind = values.getInt(at);
        if (field.getType().isPrimitive()) {
          field.set(thrown, Objects.requireNonNull(Element.of(field.getType())).read(values, at));
        } else if (kind < 0 || (kind > 0 && field.getType().isInstance(""))) {
          field.set(thrown, kind < 0 ? variant.places[~kind].constant : "...");
        }
      }
    } catch (ReflectiveOperationException e) {
      thrown.addSuppressed(e);
    }
    try {
      String unused = thrown.toString();
      return thrown;
    } catch (RuntimeException e) {
      return new KernelbindException(
          "A kernel threw %s (%s), whose message needs fields that a device does not keep"
              .formatted(thrown.getClass().getName(), message),
          e);
    }
  }

  /** The error stands at the innermost frame that is not a library's. The others are notes. */
  static BuildException refusal(String kernel, Outcome.Refused refused) {
    Diagnostic error = null;
    var diagnostics = new ArrayList<Diagnostic>();
    var calls = new StringBuilder();
    String body = "a lambda";
    for (Frame frame : refused.frames()) {
      if (frame.owner().startsWith(OURS)) {
        continue;
      }
      boolean isLibrary =
          frame.owner().matches("(javax?|jdk|sun|kotlin|scala)\\..*")
              || frame.owner().matches(BuildException.class.getPackageName() + "\\.[^.]*");
      body = frame.method().contains("$") ? "a lambda" : frame.owner() + "." + frame.method();
      calls.append("\n\tat ").append(element(frame, null));
      if (error == null && !isLibrary) {
        error = diagnostic(frame, Diagnostic.Severity.ERROR, refused.reason());
        diagnostics.add(0, error);
      } else {
        String note =
            (error == null ? "within " : "called by ") + frame.owner() + "." + frame.method();
        diagnostics.add(diagnostic(frame, Diagnostic.Severity.NOTE, note));
      }
    }
    String headline = "Cannot translate " + (kernel.startsWith(OURS) ? body : kernel) + ":";
    return error == null
        ? new BuildException(headline + " " + refused.reason() + calls, "")
        : new BuildException(headline + "\n" + error + calls, "", diagnostics);
  }

  private static Diagnostic diagnostic(Frame at, Diagnostic.Severity severity, String message) {
    String folder = at.owner().substring(0, at.owner().lastIndexOf('.') + 1).replace('.', '/');
    String file = at.file().isEmpty() ? at.owner() : folder + at.file();
    return new Diagnostic(file, Math.max(1, at.line()), 1, severity, message, "");
  }

  /** One exception that has the messages and the diagnostics of them all. */
  static BuildException joined(List<BuildException> refusals) {
    return new BuildException(
        refusals.stream().map(Throwable::getMessage).collect(Collectors.joining("\n")),
        "",
        refusals.stream().flatMap(it -> it.diagnostics().stream()).toList());
  }
}
