package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.HostArray;
import io.kernelbind.Kernels;
import io.kernelbind.MismatchException;
import io.kernelbind.Name;
import io.kernelbind.Out;
import io.kernelbind.Program;
import io.kernelbind.Range;
import io.kernelbind.testing.Jvm;
import io.kernelbind.testing.Witnessed;
import java.io.File;
import java.io.IOException;
import java.nio.IntBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Which methods are kernels, and how they are called. */
@Witnessed
class BindingTest {
  private static final Range ONE = Range.of(1);
  private static final Program PROGRAM =
      Program.of(
          """
          kernel void add(global int* x, int amount) { x[0] += amount; }
          kernel void dispose(global int* x) { x[0] = -1; }
          kernel void close(global int* x) { x[0] = -2; }
          kernel void release(global int* x) { x[0] = -3; }
          kernel void profile(global int* x) { x[0] = -4; }
          kernel void idle() {}
          """);

  private final Device device = Device.best();
  private final int[] x = {1};

  private <T extends Binding> T bind(Class<T> type) {
    return device.bind(type, PROGRAM);
  }

  interface Left {
    void add(Range range, int[] x, int amount);
  }

  interface Right extends Binding {
    void add(Range range, int[] x, int amount);

    void idle(Range range);
  }

  interface Diamond extends Left, Right {}

  @Test
  void inheritedMethodsAreKernelsEvenFromTwoSides() {
    try (Diamond kernels = bind(Diamond.class)) {
      ((Left) kernels).add(ONE, x, 2);
      ((Right) kernels).add(ONE, x, 4);
      kernels.idle(ONE);
      assertThat(x).containsExactly(7);
      assertThat(kernels.profile().calls()).isEqualTo(3);
    }
  }

  interface Generic<A, S extends Generic<A, S>> extends Binding {
    S add(Range range, A x, int amount);

    S add(Range range, DeviceArray<A> x, int amount);
  }

  interface Middle<B, M extends Middle<B, M>> extends Generic<B, M> {}

  interface Ints extends Middle<int[], Ints> {}

  interface Floats extends Generic<float[], Floats> {}

  interface Narrowed extends Generic<int[], Narrowed> {
    @Override
    Narrowed add(Range range, @Out int[] x, int amount);
  }

  @Test
  void typeVariablesAreResolvedThroughEveryAncestor() {
    try (Ints kernels = bind(Ints.class);
        DeviceArray<int[]> resident = device.allocate(int[].class, 1)) {
      assertThat(kernels.add(ONE, x, 2).add(ONE, resident, 5).add(ONE, x, 4)).isSameAs(kernels);
      assertThat(x).containsExactly(7);
      assertThat(resident.read()).containsExactly(5);
    }
    assertThatExceptionOfType(MismatchException.class)
        .isThrownBy(() -> bind(Floats.class))
        .withMessageContainingAll(
            ": float[] does not match", "DeviceArray<float[]> does not match");
  }

  @Test
  void anOverrideCountsWhenTheAncestorsMethodIsCalled() {
    try (Generic<int[], Narrowed> kernels = bind(Narrowed.class)) {
      kernels.add(ONE, x, 5);
      assertThat(x).containsExactly(5);
    }
  }

  interface Overloads extends Binding {
    Overloads add(Range range, int[] x, int amount);

    Binding add(Range range, IntBuffer x, Integer amount);

    void add(Range range, HostArray<int[]> x, int amount);

    @Name("add")
    void set(Range range, @Out int[] x, int value);

    @Name("add")
    CompletableFuture<Void> addAsync(Range range, int[] x, int amount);
  }

  @Test
  void overloadsAndNamedMethodsShareAKernel() {
    try (Overloads kernels = bind(Overloads.class);
        HostArray<int[]> host = device.allocateHost(int[].class, 1)) {
      kernels.set(ONE, x, 100);
      assertThat(kernels.add(ONE, x, 1).add(ONE, IntBuffer.wrap(x), 2)).isSameAs(kernels);
      assertThat(kernels.addAsync(ONE, x, 4).join()).isNull();
      kernels.add(ONE, host, 9);

      assertThat(x).containsExactly(107);
      assertThat(host.read()).containsExactly(9);
      assertThat(kernels.profile().kernels())
          .singleElement()
          .satisfies(kernel -> assertThat(kernel.calls()).isEqualTo(5));
    }
  }

  public interface Visible extends Binding {
    void add(Range range, int[] x, int amount);

    default int successor(int value) {
      int[] cell = {value};
      add(ONE, cell, 1);
      return cell[0];
    }
  }

  private interface Hidden extends Visible {
    static int zero() {
      return 0;
    }

    default int sum(int... values) {
      int[] cell = start();
      Arrays.stream(values).forEach(value -> add(ONE, cell, value));
      return cell[0];
    }

    default int[] start() {
      return new int[] {zero()};
    }

    @Override
    default int successor(int value) {
      return 10 * Visible.super.successor(value);
    }

    default void fail() throws IOException {
      throw new IOException("mine");
    }
  }

  @Test
  void defaultMethodsWorkWhateverTheInterfacesAccess() {
    try (Visible visible = bind(Visible.class);
        Hidden hidden = bind(Hidden.class)) {
      assertThat(visible.successor(4)).isEqualTo(5);
      assertThat(hidden.successor(4)).isEqualTo(50);
      assertThat(hidden.sum(1, 2, 3)).isEqualTo(6);
      assertThatExceptionOfType(IOException.class).isThrownBy(hidden::fail).withMessage("mine");
    }
  }

  @Test
  void objectsMethodsWorkEvenAfterDisposal() {
    try (Visible other = bind(Visible.class)) {
      Visible kernels = bind(Visible.class);
      int hash = kernels.hashCode();
      kernels.dispose();

      assertThat(List.of(other, kernels).indexOf(kernels)).isEqualTo(1);
      assertThat(kernels.hashCode()).isEqualTo(hash);
      assertThat(kernels.toString()).contains("Visible", device.name());
      assertThatIllegalStateException()
          .isThrownBy(() -> kernels.successor(1))
          .withMessageContainingAll("Visible.add", "disposed");
    }
  }

  interface Namesakes extends Binding {
    void dispose(Range range, int[] x);

    void close(Range range, int[] x);

    @Override
    void close();

    void release(Range range, int[] x);

    void profile(Range range, int[] x);

    @Override
    String toString();
  }

  @Test
  void aKernelMayShareANameWithTheBindingsOwnMethods() {
    Namesakes kernels = bind(Namesakes.class);
    try (kernels) {
      kernels.dispose(ONE, x);
      assertThat(x).containsExactly(-1);
      kernels.close(ONE, x);
      assertThat(x).containsExactly(-2);
      kernels.release(x);
      kernels.release(ONE, x);
      assertThat(x).containsExactly(-3);
      kernels.profile(ONE, x);
      assertThat(x).containsExactly(-4);
    }
    assertThat(kernels.profile().calls()).isEqualTo(4);
    assertThatIllegalStateException().isThrownBy(() -> kernels.close(ONE, x));
  }

  @Test
  void onlyAnInterfaceWithAProgramCanBeBound() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> bind(Kernels.class))
        .withMessageContaining("not an interface");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> device.bind(Visible.class))
        .withMessageContainingAll("Visible", "@Source");
    assertThatIllegalArgumentException().isThrownBy(() -> device.bind(null));
    assertThatIllegalArgumentException().isThrownBy(() -> device.bind(Visible.class, null));
  }

  @Test
  void anInterruptNeitherCutsACallShortNorIsLost() {
    try (Overloads kernels = bind(Overloads.class)) {
      Thread.currentThread().interrupt();
      CompletableFuture<Void> started = kernels.addAsync(ONE, x, 2);
      kernels.add(ONE, x, 4);
      assertThat(Thread.interrupted()).isTrue();
      assertThat(started).isCompleted();
      assertThat(x).containsExactly(7);
    }
  }

  @Test
  void aNamedModuleIsToldWhichPackageToOpen(@TempDir Path folder) throws Exception {
    String core =
        Path.of(Device.class.getProtectionDomain().getCodeSource().getLocation().toURI())
            .toString();
    Path classes = folder.resolve("classes");
    var command = new ArrayList<>(List.of("-proc:none", "-p", core, "-d", classes.toString()));
    String module = "module app { requires io.kernelbind; opens app.ajar to io.kernelbind; }";
    command.add(Files.writeString(folder.resolve("module-info.java"), module).toString());
    for (String name : List.of("shut", "ajar")) {
      String source =
          """
          package app.%s;
          @io.kernelbind.Source("kernel void idle() {}")
          interface Idler extends io.kernelbind.Binding {
            void idle(io.kernelbind.Range range);
            default void close() { idle(io.kernelbind.Range.of(1)); dispose(); }
          }
          """
              .formatted(name);
      command.add(Files.writeString(folder.resolve(name + ".java"), source).toString());
    }
    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(null, null, null, command.toArray(String[]::new)))
        .isZero();

    Jvm.of(InModules.class)
        .flags("-p", core + File.pathSeparator + classes, "--add-modules=app")
        .succeed();
  }

  static class InModules {
    static Binding bind(String name) throws ClassNotFoundException {
      return Device.best().bind(Class.forName(name).asSubclass(Binding.class));
    }

    public static void main(String[] args) throws ClassNotFoundException {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> bind("app.shut.Idler"))
          .withMessageContaining("\"opens app.shut to io.kernelbind;\" to the module app");
      Binding idler = bind("app.ajar.Idler");
      idler.close();
      assertThat(idler.profile().calls()).isEqualTo(1);
    }
  }
}
