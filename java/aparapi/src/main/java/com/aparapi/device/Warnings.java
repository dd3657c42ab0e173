package com.aparapi.device;

import java.lang.System.Logger.Level;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Logs each warning once, however often its interface is bound. */
final class Warnings {
  private static final ClassValue<Set<String>> GIVEN =
      new ClassValue<>() {
        @Override
        protected Set<String> computeValue(Class<?> subject) {
          return ConcurrentHashMap.newKeySet();
        }
      };

  private Warnings() {}

  static void once(Class<?> subject, String message) {
    if (GIVEN.get(subject).add(message)) {
      System.getLogger("io.kernelbind.aparapi").log(Level.WARNING, message);
    }
  }
}
