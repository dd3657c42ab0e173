package io.kernelbind.testing;

import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.BeforeTestExecutionCallback;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Marks a test whose Java kernels Mesa is rightly refused. */
@Target({ElementType.TYPE, ElementType.METHOD})
@Retention(RetentionPolicy.RUNTIME)
@ExtendWith(NotOnMesa.Skip.class)
public @interface NotOnMesa {
  /** A disabled test would have its fields made, but never closed. */
  final class Skip implements BeforeTestExecutionCallback {
    @Override
    public void beforeTestExecution(ExtensionContext context) {
      assumeFalse(Scale.isOnRusticl(), "Mesa has neither the JVM's floats nor atomics of 64 bits");
    }
  }
}
