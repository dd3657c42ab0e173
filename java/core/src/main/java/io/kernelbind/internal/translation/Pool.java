package io.kernelbind.internal.translation;

import static io.kernelbind.internal.Checks.invalid;

import io.kernelbind.KernelbindException;
import io.kernelbind.internal.Changes;
import io.kernelbind.internal.Types;
import io.kernelbind.internal.memory.Element;
import io.kernelbind.internal.memory.RecordCodec;
import io.kernelbind.internal.memory.Region;
import io.kernelbind.internal.translation.Variant.Packing;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.ConcurrentModificationException;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The objects that one call takes along as bytes, laid out as the compiler's protocol says. */
public final class Pool {
  private static final int HEADER = 8;

  // Atomics would refuse, since the call that delivers has the turn on these arrays.
  private static final VarHandle INTS = MethodHandles.arrayElementVarHandle(int[].class);
  private static final VarHandle LONGS = MethodHandles.arrayElementVarHandle(long[].class);

  private final Variant variant;
  private final Consumer<Object> claim;
  private final IdentityHashMap<Object, Integer> offsets;
  private final List<Object> objects = new ArrayList<>();

  /** Their offsets in order, since a look into a large map misses the cache. */
  private final List<Integer> starts = new ArrayList<>();

  /** Those that the kernel may write. */
  private final List<Object> written = new ArrayList<>();

  /** The arrays inside atomic ones. An array is equal only to itself. */
  private final Set<Object> atomicArrays = new HashSet<>();

  private ByteBuffer bytes = ByteBuffer.allocate(256).order(ByteOrder.nativeOrder());
  private int size = HEADER;
  private byte[] before = {};

  /** {@code claim} is given each object before it is read. */
  Pool(Variant variant, Consumer<Object> claim) {
    this.variant = variant;
    this.claim = claim;
    this.offsets = new IdentityHashMap<>(variant.latestObjects);
  }

  /** Zero unless it has been added. */
  int offsetOf(Object object) {
    return offsets.getOrDefault(object, 0);
  }

  /** Whether the elements of this array are in it, and one side or the other writes them. */
  boolean clashesWith(Object array, boolean isWritten) {
    Packing packing = variant.packings.get(array.getClass());
    return packing != null
        && offsets.containsKey(array)
        && (isWritten || packing.layout().isWritten());
  }

  int add(@Nullable Object object) {
    if (object == null) {
      return 0;
    }
    Integer known = offsets.get(object);
    if (known != null) {
      return known;
    }
    Packing packing = variant.packings.get(object.getClass());
    long needed = packing == null ? HEADER : packing.layout().bytes();
    if (packing != null && object.getClass().isArray()) {
      needed = HEADER + (long) Array.getLength(object) * stride(object, packing);
    }
    Integer at = size;
    long end = Types.roundUp(at + needed, HEADER);
    if (end > Integer.MAX_VALUE - HEADER) {
      throw invalid(
          "the objects that the kernel reads take more than 2 GiB; pass arrays of primitives"
              + " instead");
    }
    if (end > bytes.capacity()) {
      int capacity = (int) Math.min(Integer.MAX_VALUE - HEADER, Math.max(end, 2L * size));
      bytes =
          ByteBuffer.wrap(Arrays.copyOf(bytes.array(), capacity)).order(ByteOrder.nativeOrder());
    }
    size = (int) end;
    offsets.put(object, at);
    objects.add(object);
    starts.add(at);
    return at;
  }

  /** Says in which field an object has been found, if in any. */
  void noteHolder(@Nullable Object object, @Nullable Field field) {
    if (object != null && field != null && isAtomic(field.getDeclaringClass())) {
      atomicArrays.add(object);
    }
  }

  private static int stride(Object array, Packing packing) {
    Element element = Element.ofArray(array.getClass());
    return element != null ? element.bytes : Math.max(Integer.BYTES, packing.layout().bytes());
  }

  /**
   * Writes all that has been added, and all that it leads to. False if the code does not fit it.
   */
  boolean fill() {
    for (int next = 0; next < objects.size(); next++) {
      Object object = objects.get(next);
      Packing packing = variant.packings.get(object.getClass());
      int at = starts.get(next);
      bytes.putInt(at, variant.kinds.of(object));
      if (object.getClass().isArray()) {
        bytes.putInt(at + Integer.BYTES, Array.getLength(object));
      }
      if (packing == null) {
        continue;
      }
      claim.accept(object);
      if (!(object.getClass().isArray()
          ? putElements(object, packing, at + HEADER)
          : putFields(object, packing, at))) {
        return false;
      }
      if (packing.layout().isWritten()) {
        written.add(object);
      }
    }
    variant.latestObjects = objects.size();
    before = written.isEmpty() ? before : Arrays.copyOf(bytes.array(), size);
    return true;
  }

  private boolean putFields(Object object, Packing packing, int start) {
    for (int index = 0; index < packing.fields().length; index++) {
      Object value = Members.get(packing.fields()[index], object);
      int at = start + packing.layout().fields().get(index).offset();
      if (packing.fields()[index].getType().isPrimitive()) {
        Objects.requireNonNull(Element.of(Objects.requireNonNull(value).getClass()))
            .write(value, bytes, at);
      } else if (!putReference(value, packing.kinds()[index], at)) {
        return false;
      } else {
        noteHolder(value, packing.fields()[index]);
      }
    }
    return true;
  }

  private boolean putReference(@Nullable Object held, int[] allowed, int at) {
    int offset = add(held);
    bytes.putInt(at, offset);
    return Arrays.binarySearch(allowed, variant.kinds.of(held)) >= 0;
  }

  private boolean putElements(Object array, Packing packing, int start) {
    if (!(array instanceof Object[] elements)) {
      Objects.requireNonNull(Element.ofArray(array.getClass())).put(array, bytes, start);
      return true;
    }
    int stride = stride(array, packing);
    // Code that fails before it uses an element has asked about none.
    for (int index = 0, at = start;
        packing.kinds()[0] != null && index < elements.length;
        index++, at += stride) {
      Object element = elements[index];
      int kind = variant.kinds.of(element);
      if (packing.layout().bytes() == 0
          ? !putReference(element, packing.kinds()[0], at)
          : Arrays.binarySearch(packing.kinds()[0], kind) < 0) {
        return false;
      }
      if (packing.layout().bytes() > 0) {
        bytes.putInt(at, kind);
        if (kind > 0 && hasComponents(element.getClass())) {
          RecordCodec.of(element.getClass()).write(element, bytes, at + HEADER);
        }
      }
    }
    return true;
  }

  private static boolean hasComponents(Class<?> record) {
    return COMPONENTS.get(record);
  }

  private static final ClassValue<Boolean> COMPONENTS =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> record) {
          return record.getRecordComponents().length > 0;
        }
      };

  static boolean isAtomic(Class<?> type) {
    return type.getName().startsWith("java.util.concurrent.atomic.");
  }

  public Region region() {
    return Region.of(bytes.array(), 0, size);
  }

  /** The arrays and the atomic numbers that {@link #deliver} may change. */
  public List<Object> written() {
    return written;
  }

  /** Gives Java's objects what the kernel has changed. */
  public void deliver() {
    for (Object object : written) {
      Packing packing = Objects.requireNonNull(variant.packings.get(object.getClass()));
      int at = offsetOf(object);
      if (object instanceof Object[] records) {
        deliverRecords(records, at + HEADER, packing.layout().bytes());
      } else if (!object.getClass().isArray()) {
        deliverFields(object, at, packing);
      } else if (atomicArrays.contains(object)
          || (packing.layout().onlyAdds()
              && (object instanceof int[] || object instanceof long[]))) {
        deliverIntegers(object, at + HEADER, packing.layout().onlyAdds());
      } else {
        int length = Array.getLength(object) * stride(object, packing);
        ByteBuffer old = ByteBuffer.wrap(before).slice(at + HEADER, length);
        Changes.apply(object, 0, bytes.slice(at + HEADER, length), old);
      }
    }
  }

  /** As {@link #deliverNumber}, for each element. */
  private void deliverIntegers(Object array, int start, boolean adds) {
    ByteBuffer old = ByteBuffer.wrap(before).order(ByteOrder.nativeOrder());
    for (int index = 0; array instanceof int[] ints && index < ints.length; index++) {
      int was = old.getInt(start + Integer.BYTES * index);
      int now = bytes.getInt(start + Integer.BYTES * index);
      if (now != was && adds) {
        INTS.getAndAdd(ints, index, now - was);
      } else if (now != was) {
        checkDelivered(INTS.compareAndSet(ints, index, was, now));
      }
    }
    for (int index = 0; array instanceof long[] longs && index < longs.length; index++) {
      long was = old.getLong(start + Long.BYTES * index);
      long now = bytes.getLong(start + Long.BYTES * index);
      if (now != was && adds) {
        LONGS.getAndAdd(longs, index, now - was);
      } else if (now != was) {
        checkDelivered(LONGS.compareAndSet(longs, index, was, now));
      }
    }
  }

  private boolean hasChanged(int at, int length) {
    return !Arrays.equals(before, at, at + length, bytes.array(), at, at + length);
  }

  private void deliverRecords(@Nullable Object[] records, int start, int stride) {
    for (int index = 0, at = start; index < records.length; index++, at += stride) {
      if (hasChanged(at, stride)) {
        int kind = bytes.getInt(at);
        records[index] =
            kind > 0
                ? read(variant.kinds.numbered(kind - 1), at + HEADER)
                : kind == 0 ? null : variant.places[~kind].constant;
      }
    }
  }

  private Object read(Class<?> record, int at) {
    try {
      return hasComponents(record)
          ? RecordCodec.of(record).read(bytes, at)
          : Members.unlocked(record.getDeclaredConstructor()).newInstance();
    } catch (ReflectiveOperationException e) {
      throw new KernelbindException("Cannot make a " + record.getName(), e);
    }
  }

  private void deliverFields(Object object, int start, Packing packing) {
    for (int index = 0; index < packing.fields().length; index++) {
      Field field = packing.fields()[index];
      Element element = field.getType().isPrimitive() ? Element.of(field.getType()) : null;
      int at = start + packing.layout().fields().get(index).offset();
      if (element != null && isAtomic(field.getDeclaringClass())) {
        deliverNumber(object, at, packing.layout().onlyAdds());
      } else if (element != null && hasChanged(at, element.bytes)) {
        Members.set(field, object, element.read(bytes, at));
      }
    }
  }

  /**
   * What the kernel has added is added, whatever other threads have done to the number meanwhile.
   */
  private void deliverNumber(Object number, int at, boolean adds) {
    ByteBuffer old = ByteBuffer.wrap(before).order(ByteOrder.nativeOrder());
    boolean isDelivered = true;
    if (number instanceof AtomicInteger small && adds) {
      small.addAndGet(bytes.getInt(at) - old.getInt(at));
    } else if (number instanceof AtomicInteger small) {
      isDelivered =
          !hasChanged(at, Integer.BYTES) || small.compareAndSet(old.getInt(at), bytes.getInt(at));
    } else if (adds) {
      ((AtomicLong) number).addAndGet(bytes.getLong(at) - old.getLong(at));
    } else {
      isDelivered =
          !hasChanged(at, Long.BYTES)
              || ((AtomicLong) number).compareAndSet(old.getLong(at), bytes.getLong(at));
    }
    checkDelivered(isDelivered);
  }

  private static void checkDelivered(boolean isDelivered) {
    if (!isDelivered) {
      throw new ConcurrentModificationException(
          "Another thread changed an atomic number while a kernel did more than add to it; give"
              + " each call its own");
    }
  }
}
