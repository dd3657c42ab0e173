package io.kernelbind.internal.memory;

import static io.kernelbind.internal.Checks.invalid;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Part of an array of records, as the bytes of structs. */
public final class RecordArray implements Region.Contents {
  private final Object[] records;
  private final int from;
  private final int length;
  private final RecordCodec codec;

  /** The bytes that have gone up, if any have. */
  private byte @Nullable [] before;

  private RecordArray(Object[] records, int from, int length, RecordCodec codec) {
    this.records = records;
    this.from = from;
    this.length = length;
    this.codec = codec;
  }

  public static Region region(Object[] records, int from, int length, RecordCodec codec) {
    long size = codec.size();
    var contents = new RecordArray(records, from, length, codec);
    return new Region(
        Region.Path.COPY, records, from * size, length * size, Element.BYTE, contents);
  }

  void forEachInnerArray(Consumer<Region> action) {
    for (int index = from; index < from + length; index++) {
      if (records[index] != null) {
        codec.forEachArrayIn(records[index], action);
      }
    }
  }

  Object snapshot() {
    return Arrays.copyOfRange(records, from, from + length);
  }

  @Override
  public void copyTo(Object array) {
    ByteBuffer to = ByteBuffer.wrap((byte[]) array).order(ByteOrder.nativeOrder());
    for (int index = 0; index < length; index++) {
      Object record = records[from + index];
      if (record == null) {
        throw invalid("element %s is null; fill the array, or mark it @Out", from + index);
      }
      codec.write(record, to, index * codec.size());
    }
    before = to.array().clone();
  }

  /**
   * A record's constructor may refuse its values. One whose bytes have not changed is left alone,
   * since another thread may have replaced it.
   */
  @Override
  public Runnable prepareCopyFrom(Object array) {
    ByteBuffer bytes = ByteBuffer.wrap((byte[]) array).order(ByteOrder.nativeOrder());
    @Nullable Object[] read = new Object[length];
    for (int index = 0, at = 0; index < length; index++, at += codec.size()) {
      int end = at + codec.size();
      if (before == null || !Arrays.equals(before, at, end, bytes.array(), at, end)) {
        read[index] = codec.read(bytes, at);
      }
    }
    return () -> {
      for (int index = 0; index < length; index++) {
        if (read[index] != null) {
          records[from + index] = read[index];
        }
      }
    };
  }

  @Override
  public boolean encodesLike(Region.Contents other) {
    return other instanceof RecordArray that && codec.sameLayout(that.codec);
  }
}
