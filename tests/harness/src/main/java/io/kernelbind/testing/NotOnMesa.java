package io.kernelbind.testing;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.condition.DisabledIfEnvironmentVariable;

/** Marks a test whose Java kernels Mesa is rightly refused. */
@Target({ElementType.TYPE, ElementType.METHOD})
@Retention(RetentionPolicy.RUNTIME)
@DisabledIfEnvironmentVariable(
    named = "RUSTICL_ENABLE",
    matches = ".*",
    disabledReason = "Mesa has neither the JVM's floats nor atomics of 64 bits")
public @interface NotOnMesa {}
