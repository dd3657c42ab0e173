package io.kernelbind;

import static io.kernelbind.internal.Checks.invalid;

import io.kernelbind.internal.Checks;
import io.kernelbind.internal.call.ArrayCommand;
import io.kernelbind.internal.call.Batches;
import io.kernelbind.internal.jni.CommandOptions;
import io.kernelbind.internal.jni.Protocol;
import io.kernelbind.internal.jni.Protocol.Mode;
import io.kernelbind.internal.memory.Allocation;
import io.kernelbind.internal.memory.Buffers;
import io.kernelbind.internal.memory.Element;
import io.kernelbind.internal.memory.Image;
import io.kernelbind.internal.memory.Region;
import io.kernelbind.internal.memory.Segments;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The argument for an image parameter. It lives like a {@link DeviceArray}: it starts as zeros,
 * belongs to its device, may be used from any thread and must be disposed of.
 */
public final class DeviceImage implements AutoCloseable {
  /** An image's OpenCL type and its size in pixels. A value. */
  public static final class Shape {
    final String typeName;
    private final int code;
    private final long width;
    private final long height;
    private final long depth;

    private Shape(String typeName, int code, long width, long height, long depth) {
      this.typeName = typeName;
      this.code = code;
      this.width = Checks.atLeast(1, width, "an image's width");
      this.height = Checks.atLeast(1, height, "an image's height");
      this.depth = Checks.atLeast(1, depth, "an image's depth or number of layers");
    }

    /** For {@code image1d_t}. */
    public static Shape of1D(long width) {
      return new Shape("image1d_t", 0x10F4, width, 1, 1);
    }

    /** For {@code image1d_buffer_t}. */
    public static Shape of1DBuffer(long width) {
      return new Shape("image1d_buffer_t", 0x10F6, width, 1, 1);
    }

    /** For {@code image1d_array_t}. */
    public static Shape of1DArray(long width, long layers) {
      return new Shape("image1d_array_t", 0x10F5, width, 1, layers);
    }

    /** For {@code image2d_t}. */
    public static Shape of2D(long width, long height) {
      return new Shape("image2d_t", 0x10F1, width, height, 1);
    }

    /** For {@code image2d_array_t}. */
    public static Shape of2DArray(long width, long height, long layers) {
      return new Shape("image2d_array_t", 0x10F3, width, height, layers);
    }

    /** For {@code image3d_t}. */
    public static Shape of3D(long width, long height, long depth) {
      return new Shape("image3d_t", 0x10F2, width, height, depth);
    }

    /** With one number for each coordinate that a kernel gives. */
    long[] size() {
      return switch (typeName) {
        case "image1d_array_t" -> new long[] {width, depth};
        case "image2d_t" -> new long[] {width, height};
        case "image2d_array_t", "image3d_t" -> new long[] {width, height, depth};
        default -> new long[] {width};
      };
    }

    /** The pixels in a row. */
    public long width() {
      return width;
    }

    /** The number of rows, which is 1 in one dimension. */
    public long height() {
      return height;
    }

    /** The depth of a 3D image, the layers of an array, or else 1. */
    public long depth() {
      return depth;
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Shape that
          && code == that.code
          && width == that.width
          && height == that.height
          && depth == that.depth;
    }

    @Override
    public int hashCode() {
      return Objects.hash(code, width, height, depth);
    }

    @Override
    public String toString() {
      return typeName + " of " + width + "x" + height + (depth > 1 ? "x" + depth : "");
    }
  }

  /** The channels of a pixel, in their order in memory. Every device with images has RGBA. */
  public enum Order {
    /** Red. */
    R(0x10B0, 1),
    /** Alpha. */
    A(0x10B1, 1),
    /** Red and green. */
    RG(0x10B2, 2),
    /** Red and alpha. */
    RA(0x10B3, 2),
    /** Red, green, blue and alpha. */
    RGBA(0x10B5, 4),
    /** Blue, green, red and alpha: with 8-bit channels, Java's packed ARGB {@code int}. */
    BGRA(0x10B6, 4),
    /** Alpha, red, green and blue. */
    ARGB(0x10B7, 4),
    /** One value for all four channels. */
    INTENSITY(0x10B8, 1),
    /** One value for red, green and blue. */
    LUMINANCE(0x10B9, 1);

    private final int code;
    private final int channels;

    Order(int code, int channels) {
      this.code = code;
      this.channels = channels;
    }
  }

  /** How one channel is stored. */
  public enum Channel {
    /** A byte that {@code read_imagef} gives as -1 to 1. */
    SNORM_INT8(0x10D0, 1),
    /** Two bytes that {@code read_imagef} gives as -1 to 1. */
    SNORM_INT16(0x10D1, 2),
    /** A byte that {@code read_imagef} gives as 0 to 1. */
    UNORM_INT8(0x10D2, 1),
    /** Two bytes that {@code read_imagef} gives as 0 to 1. */
    UNORM_INT16(0x10D3, 2),
    /** A byte for {@code read_imagei}. */
    SIGNED_INT8(0x10D7, 1),
    /** Two bytes for {@code read_imagei}. */
    SIGNED_INT16(0x10D8, 2),
    /** Four bytes for {@code read_imagei}. */
    SIGNED_INT32(0x10D9, 4),
    /** A byte for {@code read_imageui}. */
    UNSIGNED_INT8(0x10DA, 1),
    /** Two bytes for {@code read_imageui}. */
    UNSIGNED_INT16(0x10DB, 2),
    /** Four bytes for {@code read_imageui}. */
    UNSIGNED_INT32(0x10DC, 4),
    /** A {@code half} for {@code read_imagef}. */
    HALF_FLOAT(0x10DD, 2),
    /** A {@code float} for {@code read_imagef}. */
    FLOAT(0x10DE, 4);

    private final int code;
    private final int bytes;

    Channel(int code, int bytes) {
      this.code = code;
      this.bytes = bytes;
    }
  }

  final Image image;
  private final Device device;
  private final Shape shape;
  private final Order order;
  private final Channel channel;

  DeviceImage(Device device, Shape shape, Order order, Channel channel) {
    this.shape = Checks.given(shape, "shape");
    this.order = Checks.given(order, "order");
    this.channel = Checks.given(channel, "channel");
    long pixel = (long) order.channels * channel.bytes;
    long bytes = pixel;
    for (long size : new long[] {shape.width, shape.height, shape.depth}) {
      bytes = Checks.product(bytes, size, "the image");
    }
    var encoded =
        new Protocol.ImageShape(
            shape.code, order.code, channel.code, pixel, shape.width, shape.height, shape.depth);
    String what = "DeviceImage (" + shape + ", " + order + ", " + channel + ")";
    Allocation allocation =
        Allocation.of(
            device.context,
            CommandOptions.fromSettings(),
            what,
            new Protocol.Contents.Image(encoded),
            bytes);
    this.image = new Image(allocation, shape.typeName, shape.size(), shape.toString(), what);
    this.device = device;
  }

  /** Its type and size. */
  public Shape shape() {
    return shape;
  }

  /** The channels of its pixels. */
  public Order order() {
    return order;
  }

  /** How each channel is stored. */
  public Channel channel() {
    return channel;
  }

  /** The device that it belongs to. */
  public Device device() {
    return device;
  }

  /**
   * Sets every pixel, row by row with no padding, from a primitive array, an NIO buffer or a {@code
   * MemorySegment} that has exactly the image's bytes. Its elements are floating point if and only
   * if the channel is {@link Channel#FLOAT}; raw bytes always serve.
   */
  public void write(Object pixels) {
    new ArrayCommand("DeviceImage.write", image.allocation())
        .write(image.region(), null, memory(pixels, false, true));
  }

  /**
   * Sets the pixels of a rectangle, from memory that holds just those. Layers count as the last
   * dimension.
   */
  public void write(Rect part, Object pixels) {
    Region from = memory(pixels, false, false);
    new ArrayCommand("DeviceImage.write", image.allocation())
        .write(image.region(), encode(part, from), from);
  }

  /** Copies the pixels of a rectangle into memory of just their size. */
  public void read(Rect part, Object pixels) {
    Region into = memory(pixels, true, false);
    new ArrayCommand("DeviceImage.read", image.allocation())
        .read(image.region(), encode(part, into), into);
  }

  /** Copies every pixel into an array or buffer such as {@link #write} takes. */
  public void read(Object pixels) {
    new ArrayCommand("DeviceImage.read", image.allocation())
        .read(image.region(), null, memory(pixels, true, true));
  }

  /** As {@link DeviceArray#dispose}. */
  public void dispose() {
    Batches.dispose(image.allocation(), image.allocation()::dispose);
  }

  /** The same as {@link #dispose}. */
  @Override
  public void close() {
    dispose();
  }

  private Protocol.Rect encode(Rect part, Region memory) {
    long[] within = Range.triple(shape.size(), 1);
    return Checks.given(part, "the rectangle")
        .encode(within, (long) order.channels * channel.bytes, memory.bytes);
  }

  private Region memory(Object pixels, boolean written, boolean all) {
    Class<?> type = Checks.given(pixels, "pixels").getClass();
    boolean isSegment = Segments.isSegment(type);
    Element held = pixels instanceof Buffer ? Element.ofBuffer(type) : Element.ofArray(type);
    Element element = isSegment ? Element.BYTE : held;
    boolean fits =
        channel == Channel.FLOAT
            ? element == Element.FLOAT
            : element != Element.FLOAT && element != Element.DOUBLE;
    if (element == null || !(fits || element == Element.BYTE)) {
      throw invalid(
          "a %s does not hold %s pixels; use an array or buffer of %s",
          type.getSimpleName(), channel, channel == Channel.FLOAT ? "floats" : "integers");
    }
    Region region =
        pixels instanceof Buffer buffer
            ? Buffers.region(buffer, Mode.DIRECT, written)
            : isSegment ? Segments.region(pixels, Mode.DIRECT, written) : Region.of(pixels);
    long bytes = image.allocation().bytes;
    if (all && region.bytes != bytes) {
      throw invalid(
          "the %s has %s, and is given %s",
          this, Checks.count(bytes, "byte"), Checks.count(region.bytes, "byte"));
    }
    if (pixels instanceof ByteBuffer buffer && channel.bytes > 1) {
      Buffers.checkOrder(buffer, channel);
    }
    return region;
  }

  @Override
  public String toString() {
    return image.description();
  }
}
