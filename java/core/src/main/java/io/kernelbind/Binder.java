package io.kernelbind;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Implements a user's interface, on one device or several. */
final class Binder implements InvocationHandler {
  private static final Object[] NO_ARGUMENTS = {};

  private record Member(Session session, Plan plan) {}

  /** The methods that every binding has, which an interface may declare again. */
  private enum Own {
    DISPOSE,
    RELEASE,
    PROFILE,
    EQUALS,
    HASH_CODE,
    TO_STRING;

    static @Nullable Own of(Method method) {
      boolean takesObject =
          method.getParameterCount() == 1 && method.getParameterTypes()[0] == Object.class;
      if (!takesObject && method.getParameterCount() > 0) {
        return null;
      }
      return switch (method.getName()) {
        case "dispose", "close" -> takesObject ? null : DISPOSE;
        case "profile" -> takesObject ? null : PROFILE;
        case "hashCode" -> takesObject ? null : HASH_CODE;
        case "toString" -> takesObject ? null : TO_STRING;
        case "release" -> takesObject ? RELEASE : null;
        case "equals" -> takesObject ? EQUALS : null;
        default -> null;
      };
    }
  }

  private final Class<?> type;
  private final DefaultMethods defaults;
  private final List<Member> members = new ArrayList<>(1);

  private Binder(Class<?> type) {
    this.type = type;
    this.defaults = new DefaultMethods(type);
  }

  static <T extends Binding> T bind(List<Device> devices, Class<T> type, Program program) {
    Checks.given(program, "the program");
    if (Checks.given(devices, "the list of devices").isEmpty()) {
      throw new IllegalArgumentException("The list of devices is empty");
    }
    var binder = new Binder(checkType(type));
    var sessions = new ArrayList<Session>(1);
    try {
      for (Device device : new LinkedHashSet<>(devices)) {
        Session session =
            Session.open(Checks.given(device, "a device"), program, type.getSimpleName());
        sessions.add(session);
        binder.members.add(new Member(session, Plan.of(type, session.signatures, program)));
      }
      return type.cast(
          Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, binder));
    } catch (RuntimeException | Error e) {
      sessions.forEach(Session::dispose);
      throw e;
    }
  }

  static Class<?> checkType(Class<?> type) {
    if (!Checks.given(type, "the interface").isInterface()
        || !Binding.class.isAssignableFrom(type)) {
      throw new IllegalArgumentException(
          type.getName() + " is not an interface that extends Binding");
    }
    return type;
  }

  static boolean isKernel(Method method) {
    return Modifier.isAbstract(method.getModifiers()) && Own.of(method) == null;
  }

  @Override
  public @Nullable Object invoke(Object proxy, Method method, @Nullable Object @Nullable [] given)
      throws Throwable {
    @Nullable Object[] arguments = given == null ? NO_ARGUMENTS : given;
    Member member = members.get(0);
    Plan.Step step = member.plan.step(method);
    if (step == null) {
      if (method.isDefault() && method.getDeclaringClass() == Binding.class) {
        // Through a method handle, close() could fail for want of heap.
        ((Binding) proxy).dispose();
        return null;
      }
      return method.isDefault()
          ? invokeDefault(proxy, method, arguments)
          : own(proxy, Objects.requireNonNull(Own.of(method)), arguments);
    }
    if (members.size() > 1) {
      member = choose(arguments);
      step = Objects.requireNonNull(member.plan.step(method));
    }
    Range range = (Range) arguments[0];
    if (step.result() == Plan.Result.FUTURE) {
      return Call.start(member.session, step.entry(), range, arguments, 1);
    }
    Call.run(member.session, step.entry(), range, arguments, 1);
    return step.result() == Plan.Result.BINDING ? proxy : null;
  }

  /** A method that returns a value may need its kernels' results, so it runs outside any batch. */
  private @Nullable Object invokeDefault(Object proxy, Method method, @Nullable Object[] arguments) throws Throwable {
    Class<?> returned = method.getReturnType();
    if (returned == void.class ||  (Binding.class.isAssignableFrom(returned) && returned.isInstance(proxy))) {
      return defaults.invoke(proxy, method, arguments);
    }
    Runnable resume = Batch.suspend();
    try {
      return defaults.invoke(proxy, method, arguments);
    } finally {
      resume.run();
    }
  }

  /** If an argument or the batch is on none of the devices, the call goes on to say so. */
  private Member choose(@Nullable Object[] arguments) {
    Device required = Batch.currentDevice();
    for (int index = 0; required == null && index < arguments.length; index++) {
      Object value = arguments[index] instanceof Arg arg ? arg.value : arguments[index];
      required =
          value instanceof DeviceArray<?> array
              ? array.device()
              : value instanceof DeviceImage image ? image.device() : null;
    }
    Member best = members.get(0);
    for (Member member : members) {
      Device device = member.session.device;
      if (required == null
          ? device.load.get() < best.session.device.load.get()
          : device.equals(required)) {
        best = member;
      }
    }
    return best;
  }

  private @Nullable Object own(Object proxy, Own method, @Nullable Object[] arguments) {
    return switch (method) {
      case DISPOSE -> {
        members.forEach(member -> Batch.nowOrAtEnd(member.session::dispose));
        yield null;
      }
      case RELEASE -> {
        members.forEach(member -> member.session.release(Checks.given(arguments[0], "the array")));
        yield null;
      }
      case PROFILE ->
          Recorder.snapshot(members.stream().map(member -> member.session.recorder).toList());
      case EQUALS -> arguments[0] == proxy;
      case HASH_CODE -> System.identityHashCode(proxy);
      case TO_STRING ->
          type.getSimpleName()
              + " on "
              + members.stream().map(member -> member.session.device).toList();
    };
  }
}
