package io.kernelbind.junit;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.Isolated;

/**
 * Fails a test that leaves a binding, array or image open, and shows where that was made.
 *
 * <p>What a test or its {@code @BeforeEach} makes, on any thread, must be disposed of by the end of
 * {@code @AfterEach}. What the class makes outside its tests, in a constructor or in
 * {@code @BeforeAll}, must be by the end of {@code @AfterAll}, or the class fails. Fields marked
 * {@code @AutoClose} count as disposed of. Being collected as garbage does not.
 *
 * <p>What a {@link io.kernelbind.Scope} makes counts as made when the scope was, and so do the
 * kernels that an object such as {@code Algorithms} builds at first use.
 *
 * <p>Where tests run in parallel, these are {@linkplain Isolated isolated}, so that none is blamed
 * for what another holds.
 */
@Documented
@Inherited
@Target({ElementType.TYPE, ElementType.METHOD})
@Retention(RetentionPolicy.RUNTIME)
@ExtendWith(LeakExtension.class)
@Isolated("a leak check sees every thread")
public @interface NoLeaks {}
