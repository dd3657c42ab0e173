package io.kernelbind.internal.translation;

import java.lang.reflect.Field;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A field of a class's pooled objects, or with none the elements of its arrays. */
record Slot(Class<?> holder, @Nullable Field field) {
  Class<?> type() {
    return field != null ? field.getType() : Objects.requireNonNull(holder.getComponentType());
  }
}
