package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.kernelbind.Binding;
import io.kernelbind.DataType;
import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.Kernel;
import io.kernelbind.Kernels;
import io.kernelbind.Parameter;
import io.kernelbind.Program;
import io.kernelbind.Range;
import io.kernelbind.Source;
import io.kernelbind.testing.Jvm;
import io.kernelbind.testing.Scale;
import io.kernelbind.testing.Witnessed;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

@Witnessed
class TypesTest {
  private static final Range ONE = Range.of(1);

  private static final Program TYPES =
      Program.of(
          """
          #define NUMBER float
          #define MEMBER(type, name) type name;
          #define PAIR(name, type) typedef struct { type first, second; } name;
          typedef NUMBER real;
          typedef real row[3];
          typedef global const short *shorts;
          typedef enum { DOWN = -1, UP = 1 } Way;
          typedef union { int bits; float value; } Word;
          typedef struct { float x, y; } Point;
          struct Mixed { char a; int b; char c; };
          typedef struct { float3 v; int i; } Wide;
          typedef struct __attribute__((packed)) { char a; int b; } Packed;
          PAIR(Longs, long)
          typedef struct {
            MEMBER(uchar, length)
          #ifdef ABSENT
            int absent;
          #else
            Point corners[2][2];
          #endif
            Word word;
            union { short s; int i; };
            struct { bool flag; };
          } Odd;
          #define length 1

          kernel void layouts(global float3 *a, global struct Mixed *b, global Wide *c,
                              global Packed *d, global Longs *e, global Odd *f) {}
          kernel void named(global real *a, shorts b, global row *c, Way way, NUMBER step) {
            a[0] = way * step * b[0] + c[1][0];
          }
          kernel void points(global Point *p) { p[0].x = p[0].y; }
          kernel void values(struct Mixed m, Wide w, float3 v, uchar4 u, global float4 *out) {
            out[0] = (float4)(m.a, m.b, m.c, w.i);
            out[1] = (float4)(w.v + v, u.w);
          }
          kernel void packed(global Packed *p) { p[1].b = p[0].b + p[1].a; }
          kernel void halves(global half *h) { vstore_half(2 * vload_half(0, h), 1, h); }
          kernel void rotate(global int *out) { out[0] = 7; }
          """);

  record Point(float x, float y) {}

  record Body(Point at, float[] colour, int[] hits) {}

  @Source(resource = "bodies.cl")
  interface Bodies extends Binding {
    void move(Range range, Body[] bodies, Point by);
  }

  @Test
  void layoutsAreTheDevices() {
    try (Kernels kernels = Device.best().load(TYPES)) {
      List<DataType> types =
          kernels.kernel("layouts").parameters().stream().map(Parameter::type).toList();

      assertThat(types).map(DataType::size).containsExactly(16L, 12L, 32L, 5L, 16L, 48L);
      assertThat(fields(types.get(1))).containsExactly("char a@0", "int b@4", "char c@8");
      assertThat(fields(types.get(4))).containsExactly("long first@0", "long second@8");
      assertThat(fields(types.get(5)))
          .containsExactly(
              "uchar length@0", "Point corners[4]@4", "Word word@36", "union s@40", "bool flag@44");
    }
  }

  @Test
  void randomStructsHaveTheLayoutsOfC() {
    record Model(String name, long size, long alignment, List<String> fields) {}
    List<Model> models = new ArrayList<>();
    Map<String, Integer> sizes =
        new TreeMap<>(
            Map.of("char", 1, "ushort", 2, "float", 4, "long", 8, "short3", 8, "int8", 32));
    sizes.forEach((name, size) -> models.add(new Model(name, size, size, List.of())));
    Random random = new Random(1);
    StringBuilder source = new StringBuilder();
    for (int s = 0; s < Scale.of(20, 100); s++) {
      List<String> fields = new ArrayList<>();
      long end = 0;
      long alignment = 1;
      source.append("typedef struct {");
      for (int f = random.nextInt(4); f >= 0; f--) {
        Model type =
            models.get(random.nextInt(random.nextBoolean() ? sizes.size() : models.size()));
        int length = random.nextInt(3);
        String field = type.name() + " f" + f + (length == 0 ? "" : "[" + length + "]");
        end += Math.floorMod(-end, type.alignment());
        fields.add(field + "@" + end);
        end += type.size() * Math.max(1, length);
        alignment = Math.max(alignment, type.alignment());
        source.append(field).append(';');
      }
      source.append("} S%1$s; kernel void kS%1$s(global S%1$s *p) {}\n".formatted(s));
      models.add(new Model("S" + s, end + Math.floorMod(-end, alignment), alignment, fields));
    }

    try (Kernels kernels = Device.best().load(Program.of(source.toString()))) {
      for (Model model : models.subList(sizes.size(), models.size())) {
        DataType type = kernels.kernel("k" + model.name()).parameters().get(0).type();
        assertThat(new Model(type.name(), type.size(), type.alignment(), fields(type)))
            .isEqualTo(model);
      }
    }
  }

  @Test
  void typedefsEnumsAndMacrosAreResolved() {
    try (Kernels kernels = Device.best().load(TYPES)) {
      Kernel named = kernels.kernel("named");
      float[] out = new float[1];
      named.call(ONE, out, new short[] {3}, new float[] {0, 0, 0, 100, 0, 0}, -1, 2f);

      assertThat(out).containsExactly(94);
      assertThat(named.parameters().get(1).isReadOnly()).isTrue();
      assertThat(named.parameters().get(4).name()).isEqualTo("step");
      assertThatIllegalArgumentException()
          .isThrownBy(() -> named.call(ONE, new double[1], new short[1], new float[6], 1, 2f))
          .withMessageContainingAll("real", "double[]");
    }
  }

  @Test
  void aStructNamedPointIsNoInt() {
    try (Kernels kernels = Device.best().load(TYPES)) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> kernels.kernel("points").call(ONE, (Object) new int[2]))
          .withMessageContaining("Point");
    }
  }

  @Test
  void aRecordThatDiffersIsRefusedWithTheRemedy() {
    record Wrong(float x, int y) {}
    try (Kernels kernels = Device.best().load(TYPES)) {
      assertThatIllegalArgumentException()
          .isThrownBy(
              () -> kernels.kernel("points").call(ONE, (Object) new Wrong[] {new Wrong(0, 0)}))
          .withMessageContainingAll("Wrong.y is int", "Make it float");
    }
  }

  @Test
  void structsAndVectorsGoByValue() {
    record Mixed(byte a, int b, byte c) {}
    record Float3(float x, float y, float z) {}
    record Wide(Float3 v, int i) {}
    try (Kernels kernels = Device.best().load(TYPES)) {
      float[] out = new float[8];
      Mixed mixed = new Mixed((byte) 1, 2, (byte) 3);
      Wide wide = new Wide(new Float3(10, 20, 30), 4);

      kernels
          .kernel("values")
          .call(ONE, mixed, wide, new float[] {1, 2, 3}, new byte[] {0, 0, 0, (byte) 200}, out);

      assertThat(out).containsExactly(1, 2, 3, 4, 11, 22, 33, 200);
    }
  }

  @Test
  void packedStructsKeepTheirOffsets() {
    record Packed(byte a, int b) {}
    try (Kernels kernels = Device.best().load(TYPES)) {
      Packed[] items = {new Packed((byte) 1, 1000), new Packed((byte) 2, 0)};
      kernels.kernel("packed").call(ONE, (Object) items);
      assertThat(items).containsExactly(new Packed((byte) 1, 1000), new Packed((byte) 2, 1002));
      assertThatIllegalArgumentException()
          .isThrownBy(() -> kernels.kernel("packed").call(ONE, ByteBuffer.allocate(10)))
          .withMessageContaining("big-endian");
    }
  }

  @Test
  void halvesAreShorts() {
    try (Kernels kernels = Device.best().load(TYPES)) {
      short[] oneAndAHalf = {0x3E00, 0};
      kernels.kernel("halves").call(ONE, (Object) oneAndAHalf);
      assertThat(oneAndAHalf[1]).isEqualTo((short) 0x4200);
    }
  }

  @Test
  void aKernelMayHaveTheNameOfABuiltInFunction() {
    try (Kernels kernels = Device.best().load(TYPES)) {
      int[] out = new int[1];
      kernels.kernel("rotate").call(ONE, (Object) out);
      assertThat(out).containsExactly(7);
    }
  }

  @Test
  void nestedRecordsGoUpAndComeDown() {
    Body[] bodies = {body(1), body(2)};
    try (Bodies binding = Device.best().bind(Bodies.class)) {
      binding.move(Range.of(2), bodies, new Point(10, 20));
    }
    assertThat(bodies[1].at()).isEqualTo(new Point(12, 20));
    assertThat(bodies[1].colour()).containsExactly(3, 2, 1);
    assertThat(bodies[1].hits()).containsExactly(5, 7);
  }

  @Test
  void recordsStayOnTheDeviceInAKernelsLayout() {
    Device device = Device.best();
    try (Kernels kernels = device.load(Program.of(Bodies.class))) {
      Kernel move = kernels.kernel("move");
      DataType layout = move.parameters().get(0).type();
      try (DeviceArray<Body[]> bodies = device.allocate(Body[].class, 2, layout)) {
        bodies.fill(body(1));
        move.call(Range.of(2), bodies, new Point(10, 20));
        assertThat(bodies.read()[1].at()).isEqualTo(new Point(11, 20));
      }
    }
  }

  @Test
  void doubleIsRefusedOnADeviceWithoutIt() {
    String output = Jvm.of(WithoutDoubles.class).witness("no_fp64;name=Modest").succeed();
    assertThat(output.lines().filter(line -> line.contains("Modest lacks cl_khr_fp64"))).hasSize(2);
    assertThat(output).contains("<source>:1:1: error: double", "fell back to 4");
    Device.best().load(TYPES).dispose(); // The witness must see a call in this JVM too.
  }

  static final class WithoutDoubles {
    public static void main(String[] arguments) {
      System.out.println(Programs.failure(Program.of(Programs.answering("(double) 1"))));
      Program generic = Program.of("kernel void k(global T *a) {}");
      System.out.println(Programs.failure(generic.define("T", "double")));
      String careful = "#if FAST\ntypedef float T;\n#else\ntypedef double T;\n#endif\n";
      Program fallback = Program.of(careful + Programs.answering("sizeof(T)")).define("FAST");
      System.out.println("fell back to " + Programs.answer(fallback));
    }
  }

  private static Body body(float x) {
    return new Body(new Point(x, 0), new float[] {1, 2, 3}, new int[] {5, 6});
  }

  private static List<String> fields(DataType type) {
    return type.fields().stream().map(field -> field + "@" + field.offset()).toList();
  }
}
