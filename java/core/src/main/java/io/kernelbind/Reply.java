package io.kernelbind;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;

/** Reads the numbers, texts and lists in which the native library describes things. */
final class Reply {
  private final ByteBuffer bytes;

  Reply(byte[] bytes) {
    this.bytes = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  long number() {
    return bytes.getLong();
  }

  List<Long> triple() {
    return List.of(number(), number(), number());
  }

  String text() {
    byte[] text = new byte[(int) number()];
    bytes.get(text);
    return new String(text, StandardCharsets.UTF_8);
  }

  /** {@code item} is given each index in turn, and reads that item. */
  <T> List<T> list(IntFunction<T> item) {
    var items = new ArrayList<T>();
    for (long count = number(); items.size() < count; ) {
      items.add(item.apply(items.size()));
    }
    return List.copyOf(items);
  }
}
