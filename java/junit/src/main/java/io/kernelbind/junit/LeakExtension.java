package io.kernelbind.junit;

import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ExtensionContext.Namespace;
import org.junit.jupiter.api.extension.ExtensionContext.Store;
import org.junit.jupiter.api.extension.TestInstances;
import org.junit.platform.commons.support.HierarchyTraversalMode;
import org.junit.platform.commons.support.ReflectionSupport;

/** Carries out {@link NoLeaks}, with one {@link LeakCheck} for each class and each test. */
final class LeakExtension
    implements BeforeAllCallback, BeforeEachCallback, AfterEachCallback, AfterAllCallback {
  private static final Namespace NAMESPACE = Namespace.create(LeakExtension.class);

  @Override
  public void beforeAll(ExtensionContext context) {
    start(context);
  }

  @Override
  public void beforeEach(ExtensionContext context) {
    start(context);
  }

  @Override
  public void afterEach(ExtensionContext context) {
    finish(context);
  }

  @Override
  public void afterAll(ExtensionContext context) {
    finish(context);
  }

  private static void start(ExtensionContext context) {
    Store store = context.getStore(NAMESPACE);
    LeakCheck outer = store.get(LeakCheck.class, LeakCheck.class);
    store.put(LeakCheck.class, new LeakCheck(context.getDisplayName(), outer));
  }

  /**
   * JUnit closes {@code @AutoClose} fields after every callback, and its stores after that. So with
   * such fields the check is left to the store, at the price of a wrapper around the failure.
   */
  private static void finish(ExtensionContext context) {
    if (!hasAutoCloseFields(context)) {
      LeakCheck check = context.getStore(NAMESPACE).remove(LeakCheck.class, LeakCheck.class);
      if (check != null) {
        check.close();
      }
    }
  }

  private static boolean hasAutoCloseFields(ExtensionContext context) {
    List<Object> instances =
        context.getTestInstances().map(TestInstances::getAllInstances).orElse(List.of());
    return hasAutoCloseFields(context.getRequiredTestClass())
        || instances.stream().anyMatch(instance -> hasAutoCloseFields(instance.getClass()));
  }

  private static boolean hasAutoCloseFields(Class<?> type) {
    return !ReflectionSupport.findFields(
            type, LeakExtension::isAutoClose, HierarchyTraversalMode.TOP_DOWN)
        .isEmpty();
  }

  /** Goes by name, since JUnit has the annotation only from 5.11 on. */
  private static boolean isAutoClose(Field field) {
    return Arrays.stream(field.getAnnotations())
        .anyMatch(a -> a.annotationType().getName().equals("org.junit.jupiter.api.AutoClose"));
  }
}
