package io.kernelbind;

import static io.kernelbind.internal.Checks.invalid;

import io.kernelbind.internal.Checks;
import io.kernelbind.internal.binding.BuiltIn;
import io.kernelbind.internal.binding.DefaultMethods;
import io.kernelbind.internal.binding.KernelMethod;
import io.kernelbind.internal.binding.Plan;
import io.kernelbind.internal.call.Batch;
import io.kernelbind.internal.call.Batches;
import io.kernelbind.internal.call.Session;
import io.kernelbind.internal.lifetime.DeviceContext;
import io.kernelbind.internal.telemetry.Snapshot;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Implements a user's interface, on one device or several. */
final class BindingProxy implements InvocationHandler {
  private static final Object[] NO_ARGUMENTS = {};

  private record Member(Session session, Plan plan) {}

  private final Class<?> type;
  private final DefaultMethods defaults;
  private final List<Member> members = new ArrayList<>(1);

  private BindingProxy(Class<?> type) {
    this.type = type;
    this.defaults = new DefaultMethods(type);
  }

  static <T extends Binding> T bind(List<Device> devices, Class<T> type, Program program) {
    Checks.given(program, "the program");
    if (Checks.given(devices, "the list of devices").isEmpty()) {
      throw invalid("The list of devices is empty");
    }
    var handler = new BindingProxy(checkType(type));
    var sessions = new ArrayList<Session>(1);
    try {
      for (Device device : new LinkedHashSet<>(devices)) {
        Session session = program.open(Checks.given(device, "a device"), type.getSimpleName());
        sessions.add(session);
        Plan plan = Plan.of(type, session.signatures, program.origin(), ApiUnwrapper.INSTANCE);
        handler.members.add(new Member(session, plan));
      }
      return type.cast(
          Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    } catch (RuntimeException | Error e) {
      sessions.forEach(Session::dispose);
      throw e;
    }
  }

  static Class<?> checkType(Class<?> type) {
    if (!Checks.given(type, "the interface").isInterface()
        || !Binding.class.isAssignableFrom(type)) {
      throw invalid("%s is not an interface that extends Binding", type.getName());
    }
    return type;
  }

  @Override
  public @Nullable Object invoke(Object proxy, Method method, @Nullable Object @Nullable [] given)
      throws Throwable {
    @Nullable Object[] arguments = given == null ? NO_ARGUMENTS : given;
    Member member = members.size() == 1 ? members.get(0) : choose(arguments);
    KernelMethod kernel = member.plan.get(method);
    if (kernel != null) {
      return kernel.invoke(proxy, member.session, arguments);
    }
    if (method.isDefault() && method.getDeclaringClass() == Binding.class) {
      // Through a method handle, close() could fail for want of heap.
      ((Binding) proxy).dispose();
      return null;
    }
    return method.isDefault()
        ? invokeDefault(proxy, method, arguments)
        : invokeBuiltIn(proxy, method, arguments);
  }

  /** If an argument or the batch is on none of the devices, the call goes on to say so. */
  private Member choose(@Nullable Object[] arguments) {
    Batch batch = Batches.current();
    DeviceContext required = batch == null ? null : batch.device;
    for (int index = 0; required == null && index < arguments.length; index++) {
      Object value = arguments[index] instanceof Arg arg ? arg.wrapped.value() : arguments[index];
      if (value instanceof DeviceArray<?> array) {
        required = array.device().context;
      } else if (value instanceof DeviceImage image) {
        required = image.device().context;
      }
    }
    Member best = members.get(0);
    for (Member member : members) {
      DeviceContext device = member.session.device;
      if (required == null
          ? device.load.get() < best.session.device.load.get()
          : device == required) {
        best = member;
      }
    }
    return best;
  }

  /** A method that returns a value may need its kernels' results, so it runs outside any batch. */
  private @Nullable Object invokeDefault(Object proxy, Method method, @Nullable Object[] arguments)
      throws Throwable {
    Class<?> returned = method.getReturnType();
    boolean chains = Binding.class.isAssignableFrom(returned) && returned.isInstance(proxy);
    Runnable resume = returned == void.class || chains ? () -> {} : Batches.suspend();
    try {
      return defaults.invoke(proxy, method, arguments);
    } finally {
      resume.run();
    }
  }

  private @Nullable Object invokeBuiltIn(
      Object proxy, Method method, @Nullable Object[] arguments) {
    return switch (Objects.requireNonNull(BuiltIn.of(method))) {
      case DISPOSE -> {
        members.forEach(member -> Batches.nowOrAtEnd(member.session::dispose));
        yield null;
      }
      case RELEASE -> {
        members.forEach(member -> member.session.release(Checks.given(arguments[0], "the array")));
        yield null;
      }
      case PROFILE ->
          new Profile(
              Snapshot.combine(
                  members.stream().map(it -> it.session.recorder.snapshot()).toList()));
      case EQUALS -> arguments[0] == proxy;
      case HASH_CODE -> System.identityHashCode(proxy);
      case TO_STRING ->
          type.getSimpleName() + " on " + members.stream().map(it -> it.session.device).toList();
    };
  }
}
