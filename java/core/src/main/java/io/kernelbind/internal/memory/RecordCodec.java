package io.kernelbind.internal.memory;

import static io.kernelbind.internal.Checks.invalid;

import io.kernelbind.DataType;
import io.kernelbind.internal.BoundedCache;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Moves records to and from the bytes of one struct or vector type. Immutable. */
public final class RecordCodec {
  private static final ClassValue<BoundedCache<Optional<DataType>, RecordCodec>> KNOWN =
      new ClassValue<>() {
        @Override
        protected BoundedCache<Optional<DataType>, RecordCodec> computeValue(Class<?> type) {
          return new BoundedCache<>(16, Long.MAX_VALUE);
        }
      };

  private final Codec codec;
  private final int size;
  private final List<Codec.Run> runs = new ArrayList<>();

  private RecordCodec(Class<?> record, DataType type) {
    if (type.size() > Integer.MAX_VALUE) {
      throw invalid("%s is too large for a record. Pass its bytes.", type);
    }
    codec = RecordMapping.match(record, type);
    size = (int) type.size();
    codec.describe(0, runs);
    if (runs.isEmpty() || runs.stream().anyMatch(run -> run.start() < 0 || run.end() > size)) {
      throw invalid("The fields of %s do not lie within its %s bytes.", type, size);
    }
  }

  /**
   * Matches a record with a type, component by component.
   *
   * @throws IllegalArgumentException saying which component differs and what to change
   */
  public static RecordCodec of(Class<?> record, DataType type) {
    return cached(record, Optional.of(type));
  }

  /** Lays a record out as a plain C struct. */
  public static RecordCodec of(Class<?> record) {
    return cached(record, Optional.empty());
  }

  private static RecordCodec cached(Class<?> record, Optional<DataType> type) {
    if (!record.isRecord()) {
      throw invalid("%s is not a record.", record.getTypeName());
    }
    RecordCodec known = KNOWN.get(record).get(type);
    if (known == null) {
      DataType layout =
          type.filter(given -> given.size() > 0 || given.kind() != DataType.Kind.OPAQUE)
              .orElseGet(() -> RecordMapping.plainLayout(record));
      known = new RecordCodec(record, layout);
      KNOWN.get(record).put(type, known, 0);
    }
    return known;
  }

  /** The bytes from one element of an array to the next. */
  public int size() {
    return size;
  }

  /** Whether both have the same size, and the same kinds of number at the same offsets. */
  public boolean sameLayout(RecordCodec other) {
    return size == other.size && runs.equals(other.runs);
  }

  /**
   * Writes a record, and leaves its padding as it is.
   *
   * @throws IllegalArgumentException if a component is null, or an array of the wrong length
   */
  public void write(Object record, ByteBuffer nativeOrder, int at) {
    codec.write(record, nativeOrder, at);
  }

  public byte[] encode(Object record) {
    ByteBuffer bytes = ByteBuffer.allocate(size).order(ByteOrder.nativeOrder());
    write(record, bytes, 0);
    return bytes.array();
  }

  /** The record whose bytes are all zero. */
  public Object zero() {
    return read(ByteBuffer.allocate(size), 0);
  }

  /** Visits the arrays inside a record. An array of records is covered whatever their size. */
  public void forEachArrayIn(Object record, Consumer<Region> action) {
    codec.forEachArray(record, array -> action.accept(Region.ofAny(array)));
  }

  public Object read(ByteBuffer nativeOrder, int at) {
    return codec.read(nativeOrder, at);
  }
}
