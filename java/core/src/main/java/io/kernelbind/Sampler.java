package io.kernelbind;

import static io.kernelbind.internal.Checks.invalid;

import io.kernelbind.internal.Checks;
import io.kernelbind.internal.jni.Protocol;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The argument for a {@code sampler_t}: how a kernel reads an image. An immutable value. */
public final class Sampler {
  /** What a read outside the image gives. */
  public enum Addressing {
    /** The kernel promises never to read outside. */
    NONE(0x1130),
    /** The nearest pixel on the edge. */
    CLAMP_TO_EDGE(0x1131),
    /** The border colour. */
    CLAMP(0x1132),
    /** The image again. Needs normalized coordinates. */
    REPEAT(0x1133),
    /** The image's mirror. Needs normalized coordinates. */
    MIRRORED_REPEAT(0x1134);

    private final int code;

    Addressing(int code) {
      this.code = code;
    }
  }

  private static final int FILTER_NEAREST = 0x1140;
  private static final int FILTER_LINEAR = 0x1141;

  private final int filter;
  private final boolean normalized;
  private final Addressing addressing;

  private Sampler(int filter, boolean normalized, Addressing addressing) {
    this.filter = filter;
    this.normalized = normalized;
    this.addressing = addressing;
  }

  /** Takes the nearest pixel. Coordinates are in pixels, and clamped to the edge. */
  public static Sampler nearest() {
    return new Sampler(FILTER_NEAREST, false, Addressing.CLAMP_TO_EDGE);
  }

  /** Interpolates between pixels. Coordinates are in pixels, and clamped to the edge. */
  public static Sampler linear() {
    return new Sampler(FILTER_LINEAR, false, Addressing.CLAMP_TO_EDGE);
  }

  /** The same, with coordinates that run from 0 to 1 across the image. */
  public Sampler normalized() {
    return new Sampler(filter, true, addressing);
  }

  /** The same, with another rule for reads outside the image. */
  public Sampler addressing(Addressing addressing) {
    return new Sampler(filter, normalized, Checks.given(addressing, "addressing"));
  }

  Protocol.SamplerMode encode() {
    if (!normalized
        && (addressing == Addressing.REPEAT || addressing == Addressing.MIRRORED_REPEAT)) {
      throw invalid("%s needs coordinates from 0 to 1; add normalized()", addressing);
    }
    return new Protocol.SamplerMode(normalized, addressing.code, filter);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Sampler that
        && filter == that.filter
        && normalized == that.normalized
        && addressing == that.addressing;
  }

  @Override
  public int hashCode() {
    return Objects.hash(filter, normalized, addressing);
  }

  @Override
  public String toString() {
    return (filter == FILTER_LINEAR ? "Sampler.linear()" : "Sampler.nearest()")
        + (normalized ? ".normalized()" : "")
        + ".addressing("
        + addressing
        + ")";
  }
}
