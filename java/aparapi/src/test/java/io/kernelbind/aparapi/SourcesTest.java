package io.kernelbind.aparapi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import com.aparapi.Range;
import com.aparapi.opencl.OpenCL;
import io.kernelbind.BuildException;
import io.kernelbind.testing.Scale;
import java.io.InputStream;
import org.junit.jupiter.api.Test;

class SourcesTest extends Fixture {
  private static final Range ONE = Range.create(1);

  interface FromBody extends OpenCL<FromBody> {
    @Kernel("{ out[0] = 1; }")
    void stamp(Range range, @GlobalReadWrite("out") int[] out);
  }

  @OpenCL.Source("#define STAMP 2")
  @OpenCL.Resource("stamp.cl")
  interface Joined extends OpenCL<Joined> {
    @Kernel("{ out[0] = 1; }")
    void stamp(Range range, @GlobalReadWrite("out") int[] out);
  }

  @Test
  void givenSourceWinsThenAnnotationsOfTheTypeThenBodies() {
    int[] out = new int[1];
    bind(FromBody.class).stamp(ONE, out);
    assertThat(out).containsExactly(1);
    bind(Joined.class).stamp(ONE, out);
    assertThat(out).containsExactly(2);
    String given = "kernel void stamp(global int *out) { out[0] = 3; }";
    kept(device.bind(Joined.class, given)).stamp(ONE, out);
    assertThat(out).containsExactly(3);
  }

  @Test
  void aStructWithAFlexibleArrayMemberIsPassedAsAnArray() {
    assumeFalse(Scale.isOnRusticl(), "Mesa cannot build one");
    String source =
        """
        typedef struct { int count; int items[]; } Blob;
        kernel void stamp(global Blob *blob) { blob->count = blob->items[1]; }
        """;
    int[] blob = {2, 5, 7};
    kept(device.bind(FromBody.class, source)).stamp(ONE, blob);
    assertThat(blob).containsExactly(7, 5, 7);
  }

  interface Parent<T> extends OpenCL<T> {
    @Kernel("{ out[0] = 1; }")
    T stamp(Range range, @GlobalReadWrite("out") int[] out);
  }

  interface Child extends Parent<Child> {}

  interface Overriding extends Parent<Overriding> {
    @Override
    @Kernel("{ out[0] = 4; }")
    Overriding stamp(Range range, @GlobalReadWrite("out") int[] out);
  }

  @Test
  void inheritedMethodsRun() {
    int[] out = new int[1];
    Child child = bind(Child.class);
    assertThat(child.stamp(ONE, out)).isSameAs(child);
    assertThat(out).containsExactly(1);
    Parent<Overriding> overriding = bind(Overriding.class);
    overriding.stamp(ONE, out);
    assertThat(out).containsExactly(4);
  }

  @Test
  void anInheritedMethodWithNoKernelThrowsWhenCalled() {
    Child child = kept(device.bind(Child.class, "kernel void other(global int *out) {}"));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> child.stamp(ONE, new int[1]))
        .withMessageContainingAll("Parent.stamp", "[other]");
  }

  @Test
  void aMissingKernelIsNamedWithThoseThatExist() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> device.bind(FromBody.class, "kernel void other(global int *out) {}"))
        .withMessageContainingAll("FromBody.stamp", "[other]");
  }

  @Test
  void aBuildErrorHasTheCompilersMessage() {
    assertThatThrownBy(() -> device.bind(FromBody.class, "kernel void stamp() { oops = 1; }"))
        .isInstanceOf(BuildException.class)
        .hasMessageContaining("oops");
  }

  @OpenCL.Resource("absent.cl")
  interface Absent extends OpenCL<Absent> {}

  @OpenCL.Source("")
  @OpenCL.Resource("absent.cl")
  interface AbsentJoined extends OpenCL<AbsentJoined> {}

  interface Bare extends OpenCL<Bare> {}

  @Test
  void missingSourceIsNamed() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> device.bind(Absent.class))
        .withMessageContaining("absent.cl");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> device.bind(AbsentJoined.class))
        .withMessageContaining("absent.cl");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> device.bind(Bare.class))
        .withMessageContainingAll("Bare", "@Source");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> device.bind(Bare.class, (InputStream) null))
        .withMessageContainingAll("Bare", "null");
  }
}
