package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kernelbind.Arg;
import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.KernelbindException;
import io.kernelbind.Program;
import io.kernelbind.Range;
import io.kernelbind.Scope;
import io.kernelbind.testing.Witnessed;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What a scope takes in, and how a library makes a result for its caller's. */
@Witnessed
class ScopeMembersTest {
  record Point(int id, float[] at) {}

  private final Device device = Device.best();

  @Test
  void anythingIsClosedOnceAndAFailureStopsNoOther() {
    List<String> closed = new ArrayList<>();
    Scope scope = device.scope();
    scope.add(() -> closed.add("first"));
    DeviceArray<int[]> x = scope.allocate(int[].class, 1);
    AutoCloseable kept = scope.keep(scope.add(() -> closed.add("kept")));
    for (String name : List.of("earlier", "later")) {
      scope.add(
          () -> {
            throw new IOException(name);
          });
    }
    assertThatThrownBy(scope::close)
        .isInstanceOf(KernelbindException.class)
        .cause()
        .hasMessage("later")
        .hasSuppressedException(new IOException("earlier"));
    assertThatIllegalStateException().isThrownBy(x::read);
    scope.close();
    assertThat(closed).containsExactly("first");
    assertThatIllegalStateException().isThrownBy(() -> scope.add(kept));
    assertThat(closed).containsExactly("first", "kept");
  }

  @Test
  void aScopeAllocatesInEveryWayThatADeviceDoes() {
    assertThat(waysToAllocate(Scope.class))
        .hasSizeGreaterThan(5)
        .isEqualTo(waysToAllocate(Device.class));
    String source =
        "typedef struct { int id; float2 at; } Point; kernel void f(global Point* p) { p[1].at.y ="
            + " 3; }";
    List<DeviceArray<?>> made;
    try (Scope scope = device.scope()) {
      var kernel = scope.load(Program.of(source)).kernel("f");
      var points = scope.allocate(Point[].class, 2, kernel.parameters().get(0).type());
      kernel.call(Range.of(1), points);
      assertThat(points.read()[1].at()).containsExactly(0, 3);
      made = List.of(points, scope.allocateUninitialized(int[].class, 3));
    }
    made.forEach(array -> assertThatIllegalStateException().isThrownBy(array::read));
  }

  private static Set<String> waysToAllocate(Class<?> type) {
    return Stream.of(type.getMethods())
        .filter(method -> method.getName().matches("allocate.*|upload"))
        .map(method -> method.getName() + List.of(method.getParameterTypes()))
        .collect(Collectors.toSet());
  }

  @Test
  void anArrayMovesToTheScopeThatTakesIt() {
    DeviceArray<int[]> beside;
    try (Scope outer = device.scope()) {
      DeviceArray<int[]> x;
      try (Scope inner = device.scope()) {
        x = outer.add(inner.upload(new int[] {1, 2}));
        beside = Scope.addBeside(inner.add(x.slice(0, 1)), device.upload(new int[] {3}));
      }
      assertThat(x.read()).containsExactly(1, 2);
      assertThat(beside.read()).containsExactly(3);
    }
    assertThatIllegalStateException().isThrownBy(beside::read);
  }

  @Test
  void aTruncatedArrayStandsForTheWhole() {
    DeviceArray<int[]> whole;
    DeviceArray<int[]> first;
    try (Scope scope = device.scope()) {
      whole = scope.upload(new int[] {1, 2, 3});
      first = scope.keep(whole.truncate(2));
    }
    assertThat(first.read()).containsExactly(1, 2);
    assertThatIllegalArgumentException().isThrownBy(() -> whole.slice(0, 1).truncate(1));
    first.dispose();
    assertThatIllegalStateException().isThrownBy(whole::read);
  }

  @Test
  void anOutputThatIsOverwrittenComesDown() {
    String source = "kernel void number(global int* x) { x[get_global_id(0)] = get_global_id(0); }";
    try (var kernels = device.load(Program.of(source))) {
      int[] x = {7, 7, 7};
      kernels.kernel("number").call(Range.of(3), Arg.uninitialized(x));
      assertThat(x).containsExactly(0, 1, 2);
    }
  }
}
