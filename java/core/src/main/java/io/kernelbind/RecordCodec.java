package io.kernelbind;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Moves records to and from the bytes of one struct or vector type. Immutable. */
final class RecordCodec {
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
      throw new IllegalArgumentException(type + " is too large for a record. Pass its bytes.");
    }
    codec = RecordMapping.match(record, type);
    size = (int) type.size();
    codec.describe(0, runs);
  }

  /**
   * Matches a record with a type, component by component.
   *
   * @throws IllegalArgumentException saying which component differs and what to change
   */
  static RecordCodec of(Class<?> record, DataType type) {
    return cached(record, Optional.of(type));
  }

  /** Lays a record out as a plain C struct. */
  static RecordCodec of(Class<?> record) {
    return cached(record, Optional.empty());
  }

  private static RecordCodec cached(Class<?> record, Optional<DataType> type) {
    if (!record.isRecord()) {
      throw new IllegalArgumentException(record.getTypeName() + " is not a record.");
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
  int size() {
    return size;
  }

  /** Whether both have the same size, and the same kinds of number at the same offsets. */
  boolean sameLayout(RecordCodec other) {
    return size == other.size && runs.equals(other.runs);
  }

  /**
   * Writes a record, with zeros for padding.
   *
   * @throws IllegalArgumentException if a component is null, or an array of the wrong length
   */
  void write(Object record, ByteBuffer nativeOrder, int at) {
    codec.write(record, nativeOrder, at);
    int end = 0;
    for (Codec.Run run : runs) {
      zero(nativeOrder, at + end, at + run.start());
      end = run.end();
    }
    zero(nativeOrder, at + end, at + size);
  }

  void forEachArray(Object record, java.util.function.Consumer<Object> action) {
    codec.forEachArray(record, action);
  }

  Object read(ByteBuffer nativeOrder, int at) {
    return codec.read(nativeOrder, at);
  }

  private static void zero(ByteBuffer out, int from, int to) {
    for (int i = from; i < to; i++) {
      out.put(i, (byte) 0);
    }
  }
}
