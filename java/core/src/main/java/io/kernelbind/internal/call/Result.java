package io.kernelbind.internal.call;

import io.kernelbind.internal.memory.Region;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a call returns.
 *
 * @param value gives it, once the call has ended
 * @param discard releases it, if nobody is going to be given it
 * @param inJava the Java memory that it is read from, if it is
 */
public record Result(Supplier<@Nullable Object> value, Runnable discard, @Nullable Region inJava) {
  public static final Result NONE = new Result(() -> null, () -> {}, null);
}
