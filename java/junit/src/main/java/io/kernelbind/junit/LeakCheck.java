package io.kernelbind.junit;

import io.kernelbind.LeakWatch;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Watches one test or class, and on closing fails if that left something open. */
@SuppressWarnings("deprecation") // Before 5.13, a store closes nothing but a CloseableResource.
final class LeakCheck implements AutoCloseable, ExtensionContext.Store.CloseableResource {
  private static final Pattern LIBRARY_CLASS =
      Pattern.compile(
          "io\\.kernelbind\\.((algorithms|signal|spark|tuner)\\.)?[^.]+"
              + "|(io\\.kernelbind\\.internal|com\\.aparapi|java|jdk)\\..+");

  private final String subject;
  private final @Nullable LeakCheck outer;
  private final LeakWatch watch = LeakWatch.start();

  /** What has failed a test inside this class, and so need not fail the class. */
  private final Set<Throwable> reported = ConcurrentHashMap.newKeySet();

  LeakCheck(String subject, @Nullable LeakCheck outer) {
    this.subject = subject;
    this.outer = outer;
  }

  @Override
  public void close() {
    Map<List<StackTraceElement>, List<Throwable>> bySite = new LinkedHashMap<>();
    try (watch) {
      for (Throwable leak : watch.undisposed()) {
        if (!reported.contains(leak)) {
          bySite
              .computeIfAbsent(List.of(leak.getStackTrace()), site -> new ArrayList<>())
              .add(leak);
        }
      }
    }
    for (LeakCheck check = outer; check != null; check = check.outer) {
      bySite.values().forEach(check.reported::addAll);
    }
    if (!bySite.isEmpty()) {
      throw failure(List.copyOf(bySite.values()));
    }
  }

  private AssertionError failure(List<List<Throwable>> sites) {
    var message = new StringBuilder(subject).append(" did not dispose of all that it made.");
    for (List<Throwable> leaks : sites) {
      Throwable first = leaks.get(0);
      message.append("\n  ").append(first.getMessage());
      if (leaks.size() > 1) {
        message.append(" (").append(leaks.size()).append(" times)");
      }
      Arrays.stream(first.getStackTrace())
          .filter(frame -> !LIBRARY_CLASS.matcher(frame.getClassName()).matches())
          .findFirst()
          .ifPresent(frame -> message.append(": ").append(frame));
    }
    var failure = new AssertionError(message.toString(), sites.get(0).get(0));
    sites.stream().skip(1).forEach(leaks -> failure.addSuppressed(leaks.get(0)));
    return failure;
  }
}
