package io.kernelbind.internal.translation;

import static io.kernelbind.internal.Checks.unbuildable;

import io.kernelbind.DataType;
import io.kernelbind.KernelMethod;
import io.kernelbind.Parameter;
import io.kernelbind.internal.Types;
import io.kernelbind.internal.jni.Decoder;
import io.kernelbind.internal.jni.Dialogue.Input;
import io.kernelbind.internal.jni.Dialogue.Outcome;
import io.kernelbind.internal.jni.Dialogue.Request;
import io.kernelbind.internal.jni.Dialogue.Role;
import io.kernelbind.internal.jni.Dialogue.Target;
import io.kernelbind.internal.jni.Native;
import io.kernelbind.internal.memory.RecordMapping;
import io.kernelbind.internal.memory.Rows;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.ConcurrentModificationException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One {@link KernelMethod}, as a kind of device is to run it. Thread-safe. */
public final class JavaKernel {
  /** Other threads may change the objects between a translation and its check. */
  private static final int MOST_TRIES = 64;

  public final Method method;

  /** For the classes that its types name, and those that static fields held at first. */
  public final Variant first;

  private final Variants variants = new Variants();
  private final int number;
  private final Target target;

  JavaKernel(Method method, int number, Target target, ClassFiles files) {
    this.method = method;
    this.number = number;
    this.target = target;
    this.first = translate(new Survey(method, null, files, new Survey.Hints(Map.of())), false);
  }

  /**
   * Finds the code for one call. Each argument is a value, or the {@link Region} that stands for an
   * array. {@code claim} is given each array before it is copied.
   */
  public Gathering gather(@Nullable Object[] arguments, boolean inPieces, Consumer<Object> claim) {
    Gathering found =
        inPieces || !first.isComplete ? null : Gathering.of(first, arguments, claim, path -> {});
    List<Variant> known = found != null ? List.of() : variants.of(arguments);
    for (int index = 0; found == null && index < known.size(); index++) {
      found =
          known.get(index).checksPieces == inPieces
              ? Gathering.of(known.get(index), arguments, claim, path -> {})
              : null;
    }
    return found != null
        ? found
        : gatherAnew(arguments, inPieces, claim, known.isEmpty() ? first : known.get(0));
  }

  /** No lock is held meanwhile, since this may initialise classes and wait for other calls. */
  private Gathering gatherAnew(
      @Nullable Object[] arguments, boolean inPieces, Consumer<Object> claim, Variant latest) {
    var hints = new Survey.Hints(latest.seen);
    var files = new ClassFiles();
    for (int tries = 0; tries < MOST_TRIES; tries++) {
      Variant variant = translate(new Survey(method, arguments, files, hints), inPieces);
      Gathering found = Gathering.of(variant, arguments, claim, hints.pooled::add);
      if (found != null) {
        variants.add(arguments, variant);
        return found;
      }
    }
    throw new ConcurrentModificationException(
        "The objects that " + title() + " reads keep changing their classes");
  }

  /** Throws if no call of a method could be translated. See {@code Parallel.verify}. */
  static void verify(Method method, Set<Class<?>> exact, Target target) {
    Class<?> owner = method.getDeclaringClass();
    int fixed = Modifier.STATIC | Modifier.PRIVATE | Modifier.FINAL;
    if ((method.getModifiers() & fixed) == 0
        && !Modifier.isFinal(owner.getModifiers())
        && !exact.contains(owner)) {
      return;
    }
    var survey = new Survey(method, null, new ClassFiles(), new Survey.Hints(Map.of()));
    survey.exact = exact;
    if (ask(method, 0, target, survey, false) instanceof Outcome.Refused refused
        && !survey.lacksClass) {
      throw Failures.refusal(owner.getName() + "." + method.getName(), refused);
    }
  }

  private static Outcome ask(
      Method method, int number, Target target, Survey survey, boolean inPieces) {
    String descriptor =
        MethodType.methodType(method.getReturnType(), method.getParameterTypes())
            .descriptorString();
    String api = KernelMethod.class.getPackageName().replace('.', '/');
    var request =
        new Request(
            survey.kinds.describe(method.getDeclaringClass()),
            method.getName(),
            descriptor,
            Modifier.isStatic(method.getModifiers()),
            number,
            api,
            !method.isAnnotationPresent(OwnRange.class),
            method.isAnnotationPresent(MayTile.class),
            inPieces,
            target);
    return Outcome.read(new Decoder(Native.translate(request.encode(), survey)));
  }

  private Variant translate(Survey survey, boolean inPieces) {
    Outcome outcome = ask(method, number, target, survey, inPieces);
    if (outcome instanceof Outcome.Refused refused) {
      throw Failures.refusal(title(), refused);
    }
    try {
      return new Variant(((Outcome.Translated) outcome).translation(), survey, inPieces);
    } catch (NoSuchFieldException e) {
      throw unbuildable(
          "Cannot translate %s: it reads the field %s, which reflection hides. Pass its value"
              + " instead.",
          title(), e.getMessage());
    }
  }

  private String title() {
    return method.getDeclaringClass().getName() + "." + method.getName();
  }

  /** Its parameters, as those of a kernel in C would be described. */
  public List<Parameter> parameters() {
    var parameters = new ArrayList<Parameter>();
    for (Class<?> type : method.getParameterTypes()) {
      Input input = first.translation.inputs().get(parameters.size());
      boolean isMemory = input.role() == Role.BUFFER;
      Class<?> element = isMemory ? Rows.rowType(type).getComponentType() : type;
      DataType data =
          input.role() == Role.KIND
              ? Types.OBJECT
              : element.isRecord() ? RecordMapping.plainLayout(element) : Types.of(element);
      boolean isReadOnly = isMemory && first.isComplete && !input.isWritten();
      Parameter.Space space = isMemory ? Parameter.Space.GLOBAL : Parameter.Space.PRIVATE;
      parameters.add(
          new Parameter(input.name(), type.getTypeName(), space, isReadOnly, false, data));
    }
    return parameters;
  }
}
