package io.kernelbind.samples.benchmarks;

import static org.lwjgl.system.MemoryUtil.NULL;

import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntUnaryOperator;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.lwjgl.BufferUtils;
import org.lwjgl.PointerBuffer;
import org.lwjgl.opencl.CL10;
import org.lwjgl.opencl.CL12;
import org.lwjgl.system.Configuration;
import org.lwjgl.system.JNI;
import org.lwjgl.system.MemoryUtil;
import org.lwjgl.system.Platform;

/**
 * OpenCL by hand, as a careful programmer writes it: one build, one queue for a thread, buffers and
 * kernel arguments that are kept, and one wait for a call. Its data lives in ordinary memory off
 * the heap, so it pays for no copy of a Java array.
 */
final class LwjglLibrary implements Library {
  static {
    // LWJGL would take libOpenCL.so, which only developers have, and which may be another loader.
    if (Platform.get() == Platform.LINUX) {
      Configuration.OPENCL_LIBRARY_NAME.set("libOpenCL.so.1");
    }
  }

  private final String name;
  private final long device;
  private final long context;
  private final long program;

  LwjglLibrary(String name) {
    long found = find(name);
    long made = create(status -> CL10.clCreateContext(null, found, null, NULL, status));
    this.name = name;
    device = found;
    context = made;
    program = create(status -> CL10.clCreateProgramWithSource(made, SOURCE, status));
    check(CL10.clBuildProgram(program, device, "", null, NULL));
  }

  @Override
  public String deviceName() {
    return name;
  }

  @Override
  public boolean isCpu() {
    LongBuffer type = BufferUtils.createLongBuffer(1);
    check(CL10.clGetDeviceInfo(device, CL10.CL_DEVICE_TYPE, type, null));
    return (type.get(0) & CL10.CL_DEVICE_TYPE_CPU) != 0;
  }

  @Override
  public Trial open(Task task, int size) {
    return switch (task) {
      case CALL -> call(size, false);
      case RESIDENT_CALL -> call(size, true);
      case CLIENTS -> clients(size);
      case LOAD -> load(LargeSource.text(size));
      case FRAME_REUSED -> Frames.trial(size, Frames.ROUND, Encoder::new);
      default -> throw new IllegalArgumentException(task + " is not a task for LWJGL");
    };
  }

  private Trial call(int length, boolean resident) {
    var lane = new Lane();
    ByteBuffer x = lane.memory(length);
    ByteBuffer y = lane.memory(length);
    FloatBuffer input = Doubling.fill(x.asFloatBuffer());
    long deviceX = lane.buffer(length);
    long deviceY = lane.buffer(length);
    Runnable launch = lane.launch("twice", sizes(length), sizes(GROUP), deviceX, deviceY);
    if (resident) {
      lane.upload(x, deviceX);
      return new Trial(
          1,
          () -> {
            launch.run();
            check(CL10.clFinish(lane.queue));
          },
          () -> {
            lane.download(deviceY, y);
            Doubling.check(input, y.asFloatBuffer());
            lane.release();
          });
    }
    Runnable call =
        () -> {
          lane.upload(x, deviceX);
          launch.run();
          lane.download(deviceY, y);
        };
    return new Trial(
        1,
        call,
        () -> {
          Doubling.verify(input, y.asFloatBuffer(), call);
          lane.release();
        });
  }

  private Trial load(String source) {
    Runnable build =
        () -> {
          long built = create(status -> CL10.clCreateProgramWithSource(context, source, status));
          check(CL10.clBuildProgram(built, device, "-cl-kernel-arg-info", null, NULL));
          check(CL10.clReleaseProgram(built));
        };
    return new Trial(1, build, () -> {});
  }

  /** Whoever finds the driver free launches every waiting call, and waits once for them all. */
  @SuppressWarnings("ThreadPriorityCheck")
  private Trial clients(int threads) {
    var lane = new Lane();
    var leading = new AtomicBoolean();
    List<Client> clients = Stream.generate(() -> new Client(lane)).limit(threads).toList();
    Runnable leadOrYield =
        () -> {
          if (leading.get() || leading.getAndSet(true)) {
            Thread.yield();
            return;
          }
          List<Client> taken = new ArrayList<>(threads);
          for (Client client : clients) {
            if (client.waiting) {
              client.launch.run();
              taken.add(client);
            }
          }
          check(CL10.clFinish(lane.queue));
          taken.forEach(client -> client.waiting = false);
          leading.set(false);
        };
    List<Runnable> calls = clients.stream().map(client -> client.caller(leadOrYield)).toList();
    return Clients.trial(calls, false, lane::release);
  }

  /** One thread's arrays, and the mapped buffers that its kernel works on. */
  private static final class Client {
    private final float[] x = Doubling.input(Clients.LENGTH);
    private final float[] y = new float[Clients.LENGTH];
    private final FloatBuffer mappedX;
    private final FloatBuffer mappedY;
    final Runnable launch;
    volatile boolean waiting;

    Client(Lane lane) {
      long bufferX = lane.hostBuffer(x.length);
      long bufferY = lane.hostBuffer(x.length);
      mappedX = lane.map(bufferX, x.length);
      mappedY = lane.map(bufferY, x.length);
      launch = lane.launch("twice", sizes(x.length), sizes(GROUP), bufferX, bufferY);
    }

    Runnable caller(Runnable leadOrYield) {
      Runnable call =
          () -> {
            mappedX.put(0, x);
            waiting = true;
            while (waiting) {
              leadOrYield.run();
            }
            mappedY.get(0, y);
          };
      return () -> Doubling.stepAndCheck(x, y, call);
    }
  }

  /** The basis and the middle array stay on the device. */
  private final class Encoder implements Frames.Encoder {
    private final Lane lane = new Lane();
    private final ByteBuffer pixels = lane.memory(Frames.SAMPLES);
    private final ByteBuffer terms = lane.memory(Frames.SAMPLES);
    private final long devicePixels = lane.buffer(Frames.SAMPLES);
    private final long deviceTerms = lane.buffer(Frames.SAMPLES);
    private final Runnable rows;
    private final Runnable columns;

    Encoder() {
      ByteBuffer cosines = lane.memory(64);
      cosines.asFloatBuffer().put(Frames.basis());
      long basis = lane.buffer(64);
      lane.upload(cosines, basis);
      long mid = lane.buffer(Frames.SAMPLES);
      PointerBuffer global = sizes(8, 8, Frames.BLOCKS);
      PointerBuffer local = sizes(8, 8, 1);
      rows = lane.launch("rows", global, local, mid, basis, devicePixels);
      columns = lane.launch("columns", global, local, deviceTerms, basis, mid);
    }

    @Override
    public IntUnaryOperator encode(int[] video, int offset) {
      pixels.asIntBuffer().put(video, offset, Frames.SAMPLES);
      lane.upload(pixels, devicePixels);
      rows.run();
      columns.run();
      lane.download(deviceTerms, terms);
      return terms.asIntBuffer()::get;
    }

    @Override
    public void dispose() {
      lane.release();
    }
  }

  /** One thread's queue, and all that it made. Lengths count elements of four bytes. */
  private final class Lane {
    final long queue = create(status -> CL10.clCreateCommandQueue(context, device, 0, status));
    private final List<Runnable> releases = new ArrayList<>();

    ByteBuffer memory(int length) {
      ByteBuffer memory = MemoryUtil.memAlignedAlloc(4096, 4 * length);
      releases.add(() -> MemoryUtil.memAlignedFree(memory));
      return memory;
    }

    long buffer(int length) {
      long buffer =
          create(
              status -> CL10.clCreateBuffer(context, CL10.CL_MEM_READ_WRITE, 4L * length, status));
      releases.add(() -> check(CL10.clReleaseMemObject(buffer)));
      return buffer;
    }

    /** Only NVIDIA's own function makes a buffer that is sure to lie in host memory there. */
    long hostBuffer(int length) {
      PointerBuffer platform = BufferUtils.createPointerBuffer(1);
      check(CL10.clGetDeviceInfo(device, CL10.CL_DEVICE_PLATFORM, platform, null));
      long nvidia =
          CL12.clGetExtensionFunctionAddressForPlatform(platform.get(0), "clCreateBufferNV");
      long pinnedOnHost = 3;
      long buffer =
          create(
              status ->
                  nvidia == NULL
                      ? CL10.clCreateBuffer(
                          context, CL10.CL_MEM_ALLOC_HOST_PTR, 4L * length, status)
                      : JNI.callPJJPPPP(
                          context,
                          0,
                          pinnedOnHost,
                          4L * length,
                          NULL,
                          MemoryUtil.memAddress(status),
                          nvidia));
      releases.add(() -> check(CL10.clReleaseMemObject(buffer)));
      return buffer;
    }

    FloatBuffer map(long buffer, int length) {
      long access = CL10.CL_MAP_READ | CL10.CL_MAP_WRITE;
      ByteBuffer mapped =
          CL10.clEnqueueMapBuffer(
              queue, buffer, true, access, 0, 4L * length, null, null, (IntBuffer) null, null);
      releases.add(
          0,
          () ->
              check(
                  CL10.clEnqueueUnmapMemObject(
                      queue, buffer, Objects.requireNonNull(mapped), null, null)));
      return Objects.requireNonNull(mapped).asFloatBuffer();
    }

    Runnable launch(String kernelName, PointerBuffer global, PointerBuffer local, long... buffers) {
      long kernel = create(status -> CL10.clCreateKernel(program, kernelName, status));
      releases.add(() -> check(CL10.clReleaseKernel(kernel)));
      for (int i = 0; i < buffers.length; i++) {
        check(CL10.clSetKernelArg1p(kernel, i, buffers[i]));
      }
      int dimensions = global.remaining();
      return () ->
          check(
              CL10.clEnqueueNDRangeKernel(
                  queue, kernel, dimensions, null, global, local, null, null));
    }

    /** Does not wait. */
    void upload(ByteBuffer from, long to) {
      check(CL10.clEnqueueWriteBuffer(queue, to, false, 0, from, null, null));
    }

    void download(long from, ByteBuffer to) {
      check(CL10.clEnqueueReadBuffer(queue, from, true, 0, to, null, null));
    }

    void release() {
      check(CL10.clFinish(queue));
      releases.forEach(Runnable::run);
      check(CL10.clReleaseCommandQueue(queue));
    }
  }

  private static long find(String name) {
    IntBuffer platformCount = BufferUtils.createIntBuffer(1);
    PointerBuffer platforms = BufferUtils.createPointerBuffer(64);
    check(CL10.clGetPlatformIDs(platforms, platformCount));
    for (int p = 0; p < platformCount.get(0); p++) {
      IntBuffer count = BufferUtils.createIntBuffer(1);
      PointerBuffer devices = BufferUtils.createPointerBuffer(64);
      int status =
          CL10.clGetDeviceIDs(
              platforms.get(p), Integer.toUnsignedLong(CL10.CL_DEVICE_TYPE_ALL), devices, count);
      for (int d = 0; status == CL10.CL_SUCCESS && d < count.get(0); d++) {
        ByteBuffer text = BufferUtils.createByteBuffer(1024);
        check(CL10.clGetDeviceInfo(devices.get(d), CL10.CL_DEVICE_NAME, text, null));
        if (MemoryUtil.memUTF8(MemoryUtil.memAddress(text)).trim().equals(name)) {
          return devices.get(d);
        }
      }
    }
    throw new IllegalArgumentException("no device is named " + name);
  }

  private static PointerBuffer sizes(long... sizes) {
    return BufferUtils.createPointerBuffer(sizes.length).put(sizes).flip();
  }

  private static long create(ToLongFunction<IntBuffer> call) {
    IntBuffer status = BufferUtils.createIntBuffer(1);
    long handle = call.applyAsLong(status);
    check(status.get(0));
    return handle;
  }

  private static void check(int status) {
    if (status != CL10.CL_SUCCESS) {
      throw new IllegalStateException("OpenCL error " + status);
    }
  }
}
