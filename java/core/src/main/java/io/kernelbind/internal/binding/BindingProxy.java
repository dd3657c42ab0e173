package io.kernelbind.internal.binding;

import io.kernelbind.internal.Checks;
import io.kernelbind.internal.binding.KernelCaller.KernelMethod;
import io.kernelbind.internal.call.Batch;
import io.kernelbind.internal.call.Batches;
import io.kernelbind.internal.call.Session;
import io.kernelbind.internal.lifetime.DeviceContext;
import io.kernelbind.internal.telemetry.Snapshot;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Implements a user's interface, on one device or several. */
public final class BindingProxy implements InvocationHandler {
  private static final Object[] NO_ARGUMENTS = {};

  private record Member(Session session, Map<Method, KernelMethod> plan) {}

  private final Class<?> type;
  private final DefaultMethods defaults;
  private final List<Member> members = new ArrayList<>(1);

  private final Unwrapper api;

  private BindingProxy(Class<?> type, Unwrapper api) {
    this.type = type;
    this.defaults = new DefaultMethods(type);
    this.api = api;
  }

  /** Takes a session for each device. {@code origin} is what messages call the program. */
  public static <T> T implement(
      Class<T> type, List<Session> sessions, String origin, Unwrapper api) {
    var handler = new BindingProxy(type, api);
    for (Session session : sessions) {
      if (sessions.size() > 1 && session.hasGlobals()) {
        throw Checks.invalid(
            "%s may have global variables, of which each device would have its own; bind it on one"
                + " device, or pass them as arguments",
            origin);
      }
      handler.members.add(new Member(session, Plan.of(type, session.signatures, origin, api)));
      session.shareWith(sessions);
    }
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
  }

  public static Session session(Object binding) {
    return ((BindingProxy) Proxy.getInvocationHandler(binding)).members.get(0).session;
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
    if (method.isDefault() && method.getDeclaringClass() == api.bindingType()) {
      // Through a method handle, close() could fail for want of heap.
      dispose();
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
      Object given = arguments[index];
      Object value = given == null ? Unwrapper.Wrapped.NONE : api.unwrap(given).value();
      if (api.isDeviceArray(value.getClass())) {
        required = api.deviceArray(value).allocation.device;
      } else if (api.isImage(value.getClass())) {
        required = api.image(value).allocation().device;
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
    boolean chains = api.bindingType().isAssignableFrom(returned) && returned.isInstance(proxy);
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
        dispose();
        yield null;
      }
      case RELEASE -> {
        members.forEach(member -> member.session.release(Checks.given(arguments[0], "the array")));
        yield null;
      }
      case PROFILE ->
          api.profile(
              Snapshot.combine(
                  members.stream().map(it -> it.session.recorder.snapshot()).toList()));
      case EQUALS -> arguments[0] == proxy;
      case HASH_CODE -> System.identityHashCode(proxy);
      case TO_STRING ->
          type.getSimpleName() + " on " + members.stream().map(it -> it.session.device).toList();
    };
  }

  private void dispose() {
    members.forEach(member -> Batches.nowOrAtEnd(member.session::dispose));
  }
}
