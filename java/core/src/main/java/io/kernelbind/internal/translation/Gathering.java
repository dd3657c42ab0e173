package io.kernelbind.internal.translation;

import static io.kernelbind.internal.Checks.invalid;

import io.kernelbind.internal.jni.Dialogue.Input;
import io.kernelbind.internal.jni.Dialogue.Role;
import io.kernelbind.internal.memory.Element;
import io.kernelbind.internal.memory.RecordCodec;
import io.kernelbind.internal.memory.Region;
import io.kernelbind.internal.memory.Rows;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What lies at a variant's places for one call. */
public final class Gathering {
  public final Variant variant;
  public final @Nullable Pool pool;

  /** By place. A parameter's memory is its array, or else its {@link Region}. */
  private final @Nullable Object[] values;

  private final Map<Integer, Region> blocks = new HashMap<>(0);

  private Gathering(Variant variant, @Nullable Object[] values, @Nullable Pool pool) {
    this.variant = variant;
    this.values = values;
    this.pool = pool;
  }

  /**
   * Null if the code does not fit what is there. {@code claim} is given each object before it is
   * copied or its fields are read, and {@code doubled} the path of any array that the pool holds
   * too.
   */
  static @Nullable Gathering of(
      Variant variant,
      @Nullable Object[] arguments,
      Consumer<Object> claim,
      Consumer<String> doubled) {
    if (!variant.kinds.areCurrent()) {
      return null;
    }
    Place[] places = variant.places;
    @Nullable Object[] values = Arrays.copyOf(arguments, places.length);
    boolean hasRows = false;
    for (int index = 0; index < places.length; index++) {
      Place place = places[index];
      Object value = index < arguments.length ? arguments[index] : place.read(values);
      values[index] = value;
      if (value == Place.ABSENT) {
        continue;
      }
      if (value != null
          && !place.type.isPrimitive()
          && !place.type.isArray()
          && !value.getClass().isArray()) {
        claim.accept(value);
      }
      int kind =
          place.kinds == null
              ? 0
              : value instanceof Region
                  ? variant.kinds.ofClass(place.type)
                  : variant.kinds.of(value);
      boolean isRows = place.isBlock && value instanceof Object[];
      boolean isGiven =
          index < arguments.length && place.isPooled && value != null && Rows.isBlock(value);
      if ((place.kinds != null && Arrays.binarySearch(place.kinds, kind) < 0)
          || (isRows && !Rows.isBlock(Objects.requireNonNull(value)))
          || isGiven) {
        return null;
      }
      hasRows |= isRows;
    }
    Pool pool = variant.hasPool ? new Pool(variant, claim) : null;
    for (int index = 0; pool != null && index < places.length; index++) {
      if (places[index].isPooled && values[index] != Place.ABSENT) {
        pool.add(values[index]);
        pool.noteHolder(values[index], places[index].field);
      }
    }
    var gathering = new Gathering(variant, values, pool);
    boolean isFull = pool == null || pool.fill();
    return isFull && ((pool == null && !hasRows) || gathering.areApart(arguments.length, doubled))
        ? gathering
        : null;
  }

  /**
   * An array that is reached twice must be one piece of memory. Blocks that are equal already are.
   */
  private boolean areApart(int parameters, Consumer<String> doubled) {
    var owners = new IdentityHashMap<Object, Input>();
    boolean areApart = true;
    for (Input input : variant.translation.inputs()) {
      if (input.role() != Role.BUFFER
          || !(input.isRead() || input.isWritten())
          || at(input) == null) {
        continue;
      }
      for (Region part : region(input).extents()) {
        Input other = owners.put(part.base, input);
        boolean isTwice =
            other != null
                && !isSame(at(other), at(input))
                && (input.isWritten() || other.isWritten());
        if (isTwice && input.place() < parameters) {
          continue; // The call has judged its own arguments.
        }
        if (isTwice || (pool != null && pool.clashesWith(part.base, input.isWritten()))) {
          if (input.place() < parameters) {
            throw invalid(
                "'%s' is reached through an object too, and is written; pass a copy, or pass it"
                    + " only once",
                input.name());
          }
          doubled.accept(variant.places[input.place()].path);
          areApart = false;
        }
      }
    }
    return areApart;
  }

  /** The arrays and the atomic numbers in Java's heap that the kernel may change atomically. */
  public List<Object> contended() {
    var written = new ArrayList<>();
    for (Input input : variant.translation.inputs()) {
      if (input.role() == Role.POOL && input.isAtomic()) {
        written.addAll(Objects.requireNonNull(pool).written());
      } else if (input.role() == Role.BUFFER && input.isAtomic() && at(input) != null) {
        for (Region part : region(input).extents()) {
          if (part.base.getClass().isArray()) {
            written.add(part.base);
          }
        }
      }
    }
    return written;
  }

  /** Null too if nothing is there in this call. */
  public @Nullable Object at(Input input) {
    return values[input.place()] == Place.ABSENT ? null : values[input.place()];
  }

  /** The memory of an array that is there. */
  public Region region(Input input) {
    Object array = Objects.requireNonNull(at(input));
    if (array instanceof Region given) {
      return given;
    }
    if (!(array instanceof Object[])) {
      return Region.of(array);
    }
    return blocks.computeIfAbsent(input.place(), place -> Rows.region(array, Region::of, false));
  }

  /** Whether the input is a block of rows. */
  boolean isRows(Input input) {
    return input.role() == Role.BUFFER
        && variant.places[input.place()].isBlock
        && at(input) instanceof Object[];
  }

  /** The value of an input that is a number, or zero. */
  public long number(Input input) {
    Object value = input.place() < values.length ? at(input) : null;
    if (value == null) {
      return 0;
    }
    return switch (input.role()) {
      case NUMBER -> Members.bits(value);
      case KIND -> variant.kinds.of(value);
      case IDENTITY -> identity(value);
      case GROUP -> elements(value);
      case LENGTH ->
          value instanceof Region region
              ? region.bytes / elementBytes(input)
              : length(value, input.level());
      default -> 0;
    };
  }

  private long elementBytes(Input input) {
    Class<?> type = variant.places[input.place()].type;
    Element element = Element.ofArray(type);
    return element != null ? element.bytes : RecordCodec.of(type.getComponentType()).size();
  }

  private static int length(Object array, int level) {
    if (level == 0) {
      return Array.getLength(array);
    }
    return Array.getLength(array) == 0 ? 0 : length(Array.get(array, 0), level - 1);
  }

  /** In all its rows, which are equally long. */
  private static long elements(Object array) {
    int length = Array.getLength(array);
    boolean hasRows = length > 0 && array.getClass().getComponentType().isArray();
    return hasRows ? length * elements(Array.get(array, 0)) : length;
  }

  private int identity(Object value) {
    int place = 0;
    while (!isSame(values[place], value)) {
      place++;
    }
    int offset = pool == null ? 0 : pool.offsetOf(Objects.requireNonNull(arrayOf(value)));
    return offset != 0 ? offset : ~place;
  }

  private static boolean isSame(@Nullable Object a, @Nullable Object b) {
    return arrayOf(a) == arrayOf(b) || (a instanceof Region && a.equals(b));
  }

  private static @Nullable Object arrayOf(@Nullable Object value) {
    return value instanceof Region it && (it.isWholeArray() || it.base instanceof Object[])
        ? it.base
        : value;
  }
}
