package io.kernelbind.testing;

import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Ends each test with {@link Witness#assertClean}, so a test must dispose of all that it makes, in
 * {@code @AfterEach} at the latest.
 *
 * <p>A test starts with the witness's counters at zero. Its faults, its disguises and the {@code
 * kernelbind.*} properties that it sets end with it.
 */
@Target({ElementType.TYPE, ElementType.METHOD})
@Retention(RetentionPolicy.RUNTIME)
@Inherited
@ExtendWith(WitnessExtension.class)
public @interface Witnessed {}
