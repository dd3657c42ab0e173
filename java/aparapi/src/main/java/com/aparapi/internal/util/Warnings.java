package com.aparapi.internal.util;

import com.aparapi.Config;
import java.lang.System.Logger.Level;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Logs each warning once, however often its interface is bound or its kernel is made. */
public final class Warnings {
  private static final ClassValue<Set<String>> GIVEN =
      new ClassValue<>() {
        @Override
        protected Set<String> computeValue(Class<?> subject) {
          return ConcurrentHashMap.newKeySet();
        }
      };

  private Warnings() {}

  /** Logs a message, unless it has been logged for this subject. */
  public static void once(Class<?> subject, String message) {
    if (GIVEN.get(subject).add(message)) {
      System.getLogger(Config.getLoggerName()).log(Level.WARNING, message);
    }
  }
}
