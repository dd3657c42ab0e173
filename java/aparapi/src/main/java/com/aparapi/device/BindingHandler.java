package com.aparapi.device;

import com.aparapi.ProfileInfo;
import com.aparapi.internal.util.Warnings;
import io.kernelbind.Device;
import io.kernelbind.Kernels;
import io.kernelbind.Profile;
import io.kernelbind.Program;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One binding: the state behind its proxy. */
final class BindingHandler implements InvocationHandler {
  private static final @Nullable Object[] NO_ARGUMENTS = {};

  private final Class<?> type;
  private final Interface shape;
  private final Kernels kernels;

  /** One for each of the interface's kernel methods. */
  private final List<Function<@Nullable Object[], Profile.Call>> launches = new ArrayList<>();

  /** An entry goes with its thread or with the binding, whichever is first. */
  private final Map<Thread, Profile.Call> lastCalls =
      Collections.synchronizedMap(new WeakHashMap<>());

  private volatile boolean disposed;

  private BindingHandler(Class<?> type, Interface shape, Kernels kernels) {
    this.type = type;
    this.shape = shape;
    this.kernels = kernels;
    for (KernelMethod method : shape.kernelMethods()) {
      launches.add(launch(method));
    }
  }

  static <T> T bind(Device device, Class<T> type, Program program) {
    Interface shape = Interface.of(type);
    Kernels kernels = device.load(wantsDeviceTimes() ? program.profiled() : program);
    try {
      var handler = new BindingHandler(type, shape, kernels);
      return type.cast(
          Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    } catch (RuntimeException | Error e) {
      kernels.dispose();
      throw e;
    }
  }

  /** {@code getProfileInfo()} may follow any call, so they are on unless they are turned off. */
  private static boolean wantsDeviceTimes() {
    String setting = System.getProperty("kernelbind.profile", System.getenv("KERNELBIND_PROFILE"));
    return setting == null || !setting.strip().matches("(?i)false|0|off|no");
  }

  /**
   * Aparapi refuses a bind only when a method of the interface itself has no kernel. A working
   * program may have any other fault in a method that it never calls, so that waits for the call.
   */
  private Function<@Nullable Object[], Profile.Call> launch(KernelMethod method) {
    String fault;
    if (kernels.names().contains(method.name())) {
      try {
        boolean onCpu = kernels.device().kind() == Device.Kind.CPU;
        return new Launch(type, method, kernels.kernel(method.name()), onCpu)::run;
      } catch (IllegalArgumentException e) {
        fault = String.valueOf(e.getMessage());
      }
    } else {
      fault =
          "%s: the source has no kernel named %s. It has %s."
              .formatted(method.label(), method.name(), kernels.names());
      if (method.method().getDeclaringClass() == type) {
        throw new IllegalArgumentException(fault);
      }
    }
    Warnings.once(type, fault + " A call of this method will throw.");
    return refusing(fault);
  }

  private static Function<@Nullable Object[], Profile.Call> refusing(String fault) {
    return arguments -> {
      throw new IllegalArgumentException(fault);
    };
  }

  @Override
  public @Nullable Object invoke(
      Object proxy, Method method, @Nullable Object @Nullable [] arguments) throws Throwable {
    return shape.action(method).run(this, proxy, arguments == null ? NO_ARGUMENTS : arguments);
  }

  void call(int index, @Nullable Object[] arguments) {
    checkOpen(shape.kernelMethods().get(index).name());
    lastCalls.put(Thread.currentThread(), launches.get(index).apply(arguments));
  }

  List<ProfileInfo> profileInfo() {
    checkOpen("getProfileInfo");
    Profile.Call call = lastCalls.get(Thread.currentThread());
    List<ProfileInfo> steps = new ArrayList<>();
    for (Profile.Event event : call == null ? List.<Profile.Event>of() : call.events()) {
      int step =
          switch (event.kind()) {
            case UPLOAD -> 0;
            case KERNEL -> 1;
            case DOWNLOAD -> 2;
          };
      steps.add(
          new ProfileInfo(
              event.label(), step, event.start(), event.end(), event.submit(), event.queued()));
    }
    return steps;
  }

  void release(@Nullable Object array) {
    checkOpen("dispose(array)");
    if (array == null) {
      throw new IllegalArgumentException(type.getSimpleName() + ".dispose: the array is null.");
    }
    kernels.release(array);
  }

  void dispose() {
    disposed = true;
    kernels.dispose();
    lastCalls.clear();
  }

  void checkOpen(String method) {
    if (disposed) {
      throw new IllegalStateException(
          type.getSimpleName() + "." + method + ": this binding was disposed. Bind a new one.");
    }
  }

  @Override
  public String toString() {
    return type.getName() + " on " + kernels.device().name() + (disposed ? ", disposed" : "");
  }
}
