package io.kernelbind.internal.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.kernelbind.DataType;
import io.kernelbind.DataType.Field;
import io.kernelbind.internal.Types;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class RecordCodecTest {
  private static final DataType FLOAT = Types.builtIn("float");
  private static final DataType POINT =
      Types.struct(
          "Point", 8, 4, List.of(new Field("x", FLOAT, 0, 0), new Field("y", FLOAT, 4, 0)));
  private static final DataType PATH =
      Types.struct(
          "Path",
          32,
          16,
          List.of(
              new Field("origin", Types.builtIn("float3"), 0, 0),
              new Field("points", POINT, 16, 2)));

  private record Point(float x, float y) {}

  record Path(float[] origin, Point... points) {}

  record Every(boolean a, long b, byte c, short d, char e, int f, double g, Point h) {}

  record Endless(int a, Endless next) {}

  @Property(tries = 200, seed = "1")
  void whatIsWrittenIsRead(@ForAll long bits, @ForAll double real) {
    Point point = new Point((float) real, (float) bits);
    Every value =
        new Every(bits < 0, bits, (byte) bits, (short) bits, (char) bits, (int) bits, real, point);
    RecordCodec codec = RecordCodec.of(Every.class);
    ByteBuffer bytes = dirty(3 + codec.size());

    codec.write(value, bytes, 3);

    assertThat(codec.size()).isEqualTo(48);
    assertThat(bytes.getLong(3 + 8)).isEqualTo(bits);
    assertThat(codec.read(bytes, 3)).isEqualTo(value);
  }

  @Test
  void fieldsGoToTheDevicesOffsetsAndPaddingIsZero() {
    RecordCodec codec = RecordCodec.of(Path.class, PATH);
    Path path = new Path(new float[] {1, 2, 3}, new Point(4, 5), new Point(6, 7));

    ByteBuffer bytes = ByteBuffer.wrap(codec.encode(path)).order(ByteOrder.nativeOrder());

    float[] floats = new float[8];
    bytes.asFloatBuffer().get(floats);
    assertThat(floats).containsExactly(1, 2, 3, 0, 4, 5, 6, 7);
    assertThat(codec.read(bytes, 0)).usingRecursiveComparison().isEqualTo(path);
  }

  @Test
  void aLayoutTooSmallForItsFieldsIsRefused() {
    DataType small = Types.struct("Small", 4, 4, POINT.fields());
    refused(() -> RecordCodec.of(Point.class, small), "Small", "4 bytes");
  }

  @Test
  void layoutsAreComparedByTheirNumbers() {
    record Pair(int a, int b) {}
    record Triple(float x, float y, float z) {}
    RecordCodec point = RecordCodec.of(Point.class);

    assertThat(point.sameLayout(RecordCodec.of(Point.class, Types.builtIn("float2")))).isTrue();
    assertThat(point.sameLayout(RecordCodec.of(Pair.class))).isFalse();
    RecordCodec padded = RecordCodec.of(Triple.class, Types.builtIn("float3"));
    assertThat(padded.sameLayout(RecordCodec.of(Triple.class))).isFalse();
  }

  @Test
  void aMismatchSaysWhatToChange() {
    record Wide(float x, double y) {}
    record Lone(float x) {}
    record Swapped(float y, float x) {}

    refused(() -> RecordCodec.of(Wide.class, POINT), "Wide.y is double", "Make it float");
    refused(() -> RecordCodec.of(Lone.class, PATH), "record Lone(float[] origin, Point[] points)");
    refused(() -> RecordCodec.of(Swapped.class, POINT), "Swapped.y is component 1, but field 2");
    refused(() -> RecordCodec.of(Lone.class, Types.opaque("U", 8, 8)), "4 bytes", "U takes 8");
  }

  @Test
  void namesMayDifferOnlyInCase() {
    record Cased(float n, @SuppressWarnings("ConstantField") float N) {}
    DataType type =
        Types.struct("S", 8, 4, List.of(new Field("n", FLOAT, 0, 0), new Field("N", FLOAT, 4, 0)));
    assertThat(RecordCodec.of(Cased.class, type).size()).isEqualTo(8);
  }

  @Test
  void aRecordWithNoPlainLayoutIsRefused() {
    record Named(String name) {}

    refused(() -> RecordCodec.of(Path.class), "Path.origin", "Give the layout");
    refused(() -> RecordCodec.of(Named.class), "Named.name is String");
    refused(() -> RecordCodec.of(Endless.class), "contains itself");
  }

  @Test
  void aBadValueIsNamed() {
    RecordCodec codec = RecordCodec.of(Path.class, PATH);
    Point point = new Point(0, 0);

    refused(() -> codec.write(new Path(null, point, point), dirty(32), 0), "Path.origin is null");
    refused(() -> codec.write(new Path(new float[3], point), dirty(32), 0), "must have 2");
    refused(() -> codec.write(new Path(new float[3], point, null), dirty(32), 0), "points[1]");
  }

  private static void refused(Runnable action, String... words) {
    assertThatIllegalArgumentException().isThrownBy(action::run).withMessageContainingAll(words);
  }

  private static ByteBuffer dirty(int size) {
    byte[] bytes = new byte[size];
    Arrays.fill(bytes, (byte) 0x55);
    return ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder());
  }
}
