package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;

import io.kernelbind.Arg;
import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.Kernel;
import io.kernelbind.Kernels;
import io.kernelbind.Local;
import io.kernelbind.Program;
import io.kernelbind.Range;
import io.kernelbind.testing.Scale;
import io.kernelbind.testing.Witnessed;
import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random signatures, sizes, directions and kinds of memory give what plain Java gives. */
@Witnessed
class RandomCallsTest {
  private static final List<String> WAYS =
      List.of("", "in-place", "shared", "mapped", "staged", "chunked", "registered");

  private enum Kind {
    ARRAY,
    WRAPPED,
    TYPED_VIEW,
    BYTES,
    DEVICE,
    HOST
  }

  /** Memory that lies between margins, which no call may change. */
  private record Memory(
      Kind kind,
      Primitive type,
      Object argument,
      Supplier<Buffer> whole,
      long[] model,
      long[] margin) {
    Buffer expected() {
      return type.wrap(type.array(between(margin, model)));
    }
  }

  private final Device device = Device.best();
  private final List<DeviceArray<?>> residents = new ArrayList<>();
  private Random random;

  static IntStream seeds() {
    return IntStream.range(0, Scale.of(1, 25));
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void aCallGivesWhatJavaGives(int seed) {
    random = new Random(seed);
    var types = new ArrayList<>(List.of(Primitive.values()));
    if (!device.extensions().contains("cl_khr_fp64")) {
      types.remove(Primitive.DOUBLE);
    }
    List<RandomKernel> models =
        IntStream.range(0, 8).mapToObj(k -> RandomKernel.of("k" + k, types, random)).toList();
    Program program =
        Program.of(String.join("", models.stream().map(RandomKernel::source).toList()));

    for (boolean checked : new boolean[] {false, true}) {
      for (String way : WAYS) {
        System.setProperty("kernelbind.check", "" + checked);
        System.setProperty("kernelbind.transfer", way);
        try (Kernels kernels = device.load(program)) {
          for (int round = 0; round < (checked ? 1 : 3); round++) {
            for (RandomKernel model : models) {
              compare(
                  model, kernels.kernel(model.name()), "transfer=" + way + ", check=" + checked);
            }
          }
        }
      }
    }
  }

  @AfterEach
  void disposeOfResidents() {
    residents.forEach(DeviceArray::dispose);
    residents.clear();
  }

  private void compare(RandomKernel model, Kernel kernel, String settings) {
    int count = model.slots().size();
    int items = 1 + random.nextInt(random.nextInt(8) == 0 ? 40_000 : 100);
    Object[] arguments = new Object[count + 2];
    long[][] values = new long[count][];
    var memories = new ArrayList<Memory>();
    var shareable = new ArrayList<Memory>();
    // Memory is zeroed only if every use of it is an output.
    var uploaded = new ArrayList<Memory>();

    for (int p = 0; p < count; p++) {
      RandomKernel.Slot slot = model.slots().get(p);
      values[p] = numbers(slot.type(), 1);
      switch (slot.role()) {
        case SCALAR -> arguments[p] = slot.type().box(values[p][0]);
        case LOCAL -> arguments[p] = Local.elements(RandomKernel.GROUP);
        default -> {
          // A device may cache constant memory, so it is shared with no other parameter.
          Memory memory =
              memoryFor(
                  slot,
                  items,
                  slot.role() == RandomKernel.Role.CONSTANT ? new ArrayList<>() : shareable);
          memories.add(memory);
          boolean written = slot.role() == RandomKernel.Role.WRITTEN;
          boolean marked = random.nextBoolean();
          Object argument = memory.argument();
          arguments[p] = !marked ? argument : written ? Arg.out(argument) : Arg.in(argument);
          values[p] = memory.model();
          if (!(marked && written)) {
            uploaded.add(memory);
          }
        }
      }
    }
    arguments[count] = items;
    arguments[count + 1] = Arrays.stream(values).mapToInt(array -> array.length).toArray();

    int times = 1 + random.nextInt(2);
    String manner =
        call(kernel, Range.of(items).local(RandomKernel.GROUP).roundedUp(), arguments, times);
    for (int time = 0; time < times; time++) {
      memories.stream()
          .filter(memory -> uploaded.stream().noneMatch(other -> other.model() == memory.model()))
          .forEach(memory -> Arrays.fill(memory.model(), 0));
      model.run(items, values);
    }
    for (Memory memory : memories) {
      assertThat(memory.whole().get().equals(memory.expected()))
          .as(
              "%s of %d %s after %s of %d items, %s:%n%s",
              memory.kind(), memory.model().length, memory.type(), manner, items, settings, kernel)
          .isTrue();
    }
    disposeOfResidents();
  }

  private String call(Kernel kernel, Range range, Object[] arguments, int times) {
    Runnable calls = () -> IntStream.range(0, times).forEach(time -> kernel.call(range, arguments));
    String manner = RandomKernel.pick(List.of("calls", "a batch", "background calls"), random);
    switch (manner) {
      case "calls" -> calls.run();
      case "a batch" -> device.batch(calls);
      default ->
          Stream.generate(() -> kernel.callAsync(range, arguments))
              .limit(times)
              .toList()
              .forEach(CompletableFuture::join);
    }
    return manner;
  }

  /** New memory, which is added to the known, or at times some of the known. */
  private Memory memoryFor(RandomKernel.Slot slot, int items, List<Memory> known) {
    int most = slot.role() == RandomKernel.Role.CONSTANT ? 100 : 2 * items;
    for (Memory memory : known) {
      int length = memory.model().length;
      boolean fits = memory.type() == slot.type() && length % slot.lanes() == 0 && length <= most;
      if (fits && random.nextInt(3) == 0) {
        return memory;
      }
    }
    int length =
        random.nextInt(10) == 0 ? 0 : random.nextInt(most / slot.lanes() + 2) * slot.lanes();
    Memory memory = memory(RandomKernel.pick(List.of(Kind.values()), random), slot.type(), length);
    known.add(memory);
    return memory;
  }

  private Memory memory(Kind kind, Primitive type, int length) {
    int from =
        switch (kind) {
          case ARRAY -> 0;
          case DEVICE, HOST -> random.nextInt(2) * device.alignment() / type.bytes;
          default -> random.nextInt(4);
        };
    long[] margin = numbers(type, from);
    long[] model = numbers(type, length);
    Object array = type.array(between(margin, model));
    if (kind == Kind.DEVICE || kind == Kind.HOST) {
      DeviceArray<?> resident = resident(array.getClass(), array, kind == Kind.HOST);
      return new Memory(
          kind,
          type,
          resident.slice(from, length),
          () -> type.wrap(resident.read()),
          model,
          margin);
    }
    if (kind == Kind.ARRAY || kind == Kind.WRAPPED) {
      Object argument =
          kind == Kind.ARRAY ? array : type.wrap(array).position(from).limit(from + length);
      return new Memory(kind, type, argument, () -> type.wrap(array), model, margin);
    }
    int size = Array.getLength(array) * type.bytes;
    ByteBuffer bytes =
        random.nextBoolean() ? ByteBuffer.allocate(size) : ByteBuffer.allocateDirect(size);
    bytes.order(
        kind == Kind.BYTES || random.nextBoolean()
            ? ByteOrder.nativeOrder()
            : ByteOrder.BIG_ENDIAN);
    Buffer whole = type.put(bytes, array);
    Object argument =
        kind == Kind.BYTES
            ? bytes.slice(from * type.bytes, length * type.bytes).order(bytes.order())
            : whole.slice(from, length);
    return new Memory(kind, type, argument, () -> whole, model, margin);
  }

  private <A> DeviceArray<A> resident(Class<A> type, Object values, boolean onHost) {
    int length = Array.getLength(values);
    DeviceArray<A> array =
        onHost ? device.allocateHost(type, length) : device.allocate(type, length);
    residents.add(array);
    array.write(type.cast(values));
    return array;
  }

  private long[] numbers(Primitive type, int count) {
    return random.longs(count).map(type::narrow).toArray();
  }

  private static long[] between(long[] margin, long[] middle) {
    return Stream.of(margin, middle, margin).flatMapToLong(Arrays::stream).toArray();
  }
}
