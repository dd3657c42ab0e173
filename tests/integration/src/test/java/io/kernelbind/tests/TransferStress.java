package io.kernelbind.tests;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.HostArray;
import io.kernelbind.Name;
import io.kernelbind.Out;
import io.kernelbind.Range;
import io.kernelbind.Source;
import io.kernelbind.Usage;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/**
 * Moves arrays each way while the collector moves them and returns heap to the system, and checks
 * every element. It needs only the core jar, so that it can be taken to any machine:
 *
 * <pre>
 * java -Xms8m -Xmx512m -XX:MinHeapFreeRatio=1 -XX:MaxHeapFreeRatio=5 -XX:+UseG1GC \
 *     io.kernelbind.tests.TransferStress [ROUNDS [THREADS [WAY...]]]
 * </pre>
 *
 * <p>With zero rounds the heap only shrinks and grows once, between calls. A way is {@code chosen}
 * or a value of {@code kernelbind.transfer}. For each it prints the ways that {@link Usage} shows
 * to have been taken. Under {@code -Xcheck:jni} it proves little, since a pin is then a copy.
 */
public final class TransferStress {
  private static final List<String> WAYS =
      List.of("chosen", "in-place", "shared", "mapped", "staged", "chunked", "registered");

  /** Small; one that G1 copies when young; one that it does not; one that goes in chunks. */
  private static final int[] LENGTHS = {1001, 40_003, 200_005, 1_100_007};

  private static final AtomicInteger SALTS = new AtomicInteger();
  static volatile Object garbage;

  @Source(
      """
      kernel void mix(global const int* in, global int* out, global int* both, int n, int salt) {
        int i = get_global_id(0);
        if (i < n) {
          out[i] += in[i] ^ salt;
          both[i] += in[i];
        }
      }
      """)
  interface Mixer extends Binding {
    void mix(Range range, Object in, @Out Object out, Object both, int n, int salt);

    @Name("mix")
    CompletableFuture<Void> start(Range range, int[] in, @Out int[] out, int[] both, int n, int s);
  }

  private enum Manner {
    CALL,
    BATCH,
    BACKGROUND,
    DEVICE_ARRAYS,
    BUFFERS
  }

  /** What happens between two uses of the same arrays. */
  private enum Upheaval {
    YOUNG_COLLECTIONS,
    FULL_COLLECTION,
    /** The same addresses come back with other pages under them. */
    SHRINK_AND_GROW,
    /** Only then does G1 move large arrays. */
    LAST_RESORT
  }

  private final Device device;
  private final Mixer mixer;
  private final AtomicInteger calls = new AtomicInteger();
  private int shrinks;
  private long mostRegistered;

  private TransferStress(Device device, Mixer mixer) {
    this.device = device;
    this.mixer = mixer;
  }

  public static void main(String[] arguments) {
    int rounds = arguments.length > 0 ? Integer.parseInt(arguments[0]) : 3;
    int threads = arguments.length > 1 ? Integer.parseInt(arguments[1]) : 4;
    List<String> ways =
        arguments.length > 2 ? List.of(arguments).subList(2, arguments.length) : WAYS;
    // Idle memory is the evidence of the way that was taken.
    System.setProperty("kernelbind.linger", "3600");
    Device device = Device.best();
    System.out.printf(
        "%s (%s), JDK %s, %s%n",
        device.name(),
        device.kind(),
        Runtime.version().feature(),
        ManagementFactory.getGarbageCollectorMXBeans().get(0).getName());
    for (String way : ways) {
      System.setProperty("kernelbind.transfer", way.equals("chosen") ? "" : way);
      try (Mixer mixer = device.bind(Mixer.class)) {
        System.out.println(way + ": " + new TransferStress(device, mixer).run(rounds, threads));
      }
    }
    device.trim();
    Usage left = device.usage();
    if (left.objects() + left.idleObjects() != 0) {
      throw new AssertionError("Left over: " + left);
    }
    System.out.println("All results were right, and nothing is held.");
  }

  private String run(int rounds, int threads) {
    String taken =
        "small=%s medium=%s large=%s reused=%s"
            .formatted(way(1 << 10, 1), way(1 << 18, 1), way(1 << 21, 1), way(1 << 18, 12));
    long before = collections();
    if (rounds == 0) {
      betweenCalls(Upheaval.SHRINK_AND_GROW);
    }
    for (int round = 0; round < rounds; round++) {
      for (Upheaval upheaval : Upheaval.values()) {
        betweenCalls(upheaval);
      }
      duringCalls(threads);
    }
    return "%s calls=%d collections=%d shrinks=%d registered=%d"
        .formatted(taken, calls.get(), collections() - before, shrinks, mostRegistered);
  }

  /** Tells the way from the memory that calls leave. Mapped memory looks like shared memory. */
  private String way(int length, int times) {
    var arrays = new Triple(length);
    device.trim();
    for (int time = 0; time < times; time++) {
      if (time % 4 == 1) {
        awaitCalm();
      }
      arrays.mix(Manner.CALL);
    }
    Usage usage = device.usage();
    long all = 3L * Integer.BYTES * length;
    boolean wholeOnHost = usage.idleBytes(Usage.Kind.HOST_BUFFER) >= all;
    if (registered() > 0) {
      return "registered";
    }
    if (usage.idleBytes(Usage.Kind.BUFFER) >= all) {
      return wholeOnHost ? "staged" : "chunked";
    }
    return wholeOnHost ? "shared" : "in-place";
  }

  /** Uses arrays until they may be registered, has the heap rearranged, and uses them again. */
  private void betweenCalls(Upheaval upheaval) {
    garbage = ballast(16);
    List<Triple> kept = Arrays.stream(LENGTHS).mapToObj(Triple::new).toList();
    garbage = null;
    for (int time = 0; time < 6; time++) {
      if (time == 1) {
        awaitCalm();
      }
      kept.forEach(arrays -> arrays.mix(Manner.CALL));
    }
    mostRegistered = Math.max(mostRegistered, registered());
    cause(upheaval);
    // These may lie where the kept ones lay.
    List<Triple> fresh = Arrays.stream(LENGTHS).mapToObj(Triple::new).toList();
    kept.get(1).mix(Manner.CALL);
    awaitCalm();
    for (Manner manner : Manner.values()) {
      kept.forEach(arrays -> arrays.mix(manner));
    }
    fresh.forEach(arrays -> arrays.mix(Manner.CALL));
  }

  private void duringCalls(int threads) {
    CompletableFuture<?>[] workers =
        IntStream.range(0, threads)
            .mapToObj(
                number -> CompletableFuture.runAsync(() -> work(number), TransferStress::fork))
            .toArray(CompletableFuture<?>[]::new);
    CompletableFuture<Void> all = CompletableFuture.allOf(workers);
    // The last resort would starve the workers of heap.
    List<Upheaval> mild =
        List.of(Upheaval.YOUNG_COLLECTIONS, Upheaval.FULL_COLLECTION, Upheaval.SHRINK_AND_GROW);
    for (int turn = 0; !all.isDone(); turn++) {
      cause(mild.get(turn % mild.size()));
      LockSupport.parkNanos(turn % 2 == 0 ? 150_000_000 : 5_000_000);
    }
    all.join();
  }

  private static void fork(Runnable work) {
    new Thread(work).start();
  }

  private void work(int number) {
    List<Triple> kept = Arrays.stream(LENGTHS).mapToObj(Triple::new).toList();
    for (int turn = number; turn < number + 2 * Manner.values().length; turn++) {
      Manner manner = turn % 2 == 0 ? Manner.CALL : Manner.values()[turn % Manner.values().length];
      kept.forEach(arrays -> arrays.mix(manner));
      new Triple(LENGTHS[turn % LENGTHS.length]).mix(manner);
    }
  }

  private void cause(Upheaval upheaval) {
    switch (upheaval) {
      case YOUNG_COLLECTIONS -> {
        for (long goal = collections() + 2; collections() < goal; ) {
          garbage = ballast(1);
        }
      }
      case FULL_COLLECTION -> collect();
      case SHRINK_AND_GROW -> {
        collect();
        garbage = ballast(48);
        collect();
        // G1 returns pages a moment after the collection.
        awaitCalm();
        garbage = ballast(24);
      }
      case LAST_RESORT -> {
        try {
          garbage = new long[(int) Math.min(Runtime.getRuntime().maxMemory() / 8 - 1024, 1 << 30)];
        } catch (OutOfMemoryError expected) {
          collect();
        }
      }
    }
    garbage = null;
  }

  private void collect() {
    garbage = null;
    long before = Runtime.getRuntime().totalMemory();
    System.gc();
    shrinks += Runtime.getRuntime().totalMemory() < before ? 1 : 0;
  }

  private static Object ballast(int mebibytes) {
    var pieces = new ArrayList<byte[]>();
    for (int piece = 0; piece < 16 * mebibytes; piece++) {
      pieces.add(new byte[64 << 10]);
    }
    return pieces;
  }

  /** Nothing is registered just after a collection has been noticed. */
  private static void awaitCalm() {
    LockSupport.parkNanos(120_000_000);
  }

  private long registered() {
    Usage usage = device.usage();
    return usage.objects(Usage.Kind.PINNED_ARRAY) + usage.idleObjects(Usage.Kind.PINNED_ARRAY);
  }

  private static long collections() {
    return ManagementFactory.getGarbageCollectorMXBeans().stream()
        .mapToLong(GarbageCollectorMXBean::getCollectionCount)
        .sum();
  }

  /** Each use has new contents, so that a transfer from or to stale pages shows. */
  private final class Triple {
    final int[] in;
    final int[] out;
    final int[] both;

    Triple(int length) {
      in = new int[length];
      out = new int[length];
      both = new int[length];
    }

    void mix(Manner manner) {
      int salt = (SALTS.incrementAndGet() * 0x9E3779B1) >>> 4;
      for (int i = 0; i < in.length; i++) {
        in[i] = salt + i;
        out[i] = -1;
        both[i] = salt - 2 * i;
      }
      call(manner, Range.of(in.length).local(64).roundedUp(), in.length, salt);
      calls.incrementAndGet();
      for (int i = 0; i < in.length; i++) {
        if (in[i] != salt + i || out[i] != (in[i] ^ salt) || both[i] != 2 * salt - i) {
          throw new AssertionError(
              "%s, salt %d: element %d of %d has in %d, out %d, both %d"
                  .formatted(manner, salt, i, in.length, in[i], out[i], both[i]));
        }
      }
    }

    private void call(Manner manner, Range range, int n, int salt) {
      switch (manner) {
        case CALL -> mixer.mix(range, in, out, both, n, salt);
        case BATCH -> device.batch(() -> mixer.mix(range, in, out, both, n, salt));
        case BACKGROUND -> mixer.start(range, in, out, both, n, salt).join();
        case DEVICE_ARRAYS -> {
          try (DeviceArray<int[]> resident = device.allocate(int[].class, n);
              HostArray<int[]> host = device.allocateHost(int[].class, n)) {
            resident.write(both);
            host.write(in);
            mixer.mix(range, host, out, resident, n, salt);
            resident.read(both);
          }
        }
        case BUFFERS -> {
          IntBuffer direct =
              ByteBuffer.allocateDirect(4 * n).order(ByteOrder.nativeOrder()).asIntBuffer();
          mixer.mix(range, IntBuffer.wrap(in), out, direct.put(0, both), n, salt);
          direct.get(0, both);
        }
      }
    }
  }
}
