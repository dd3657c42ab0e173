package io.kernelbind.internal.binding;

import io.kernelbind.internal.program.Appendix;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;

/** Suggests what a misspelt name may have meant. */
public final class Nearest {
  private static final int MOST = 3;

  private Nearest() {}

  public static String noSuchKernel(String wanted, List<String> all) {
    List<String> kernels = all.stream().filter(name -> !name.startsWith(Appendix.PREFIX)).toList();
    String missing = "the program has no kernel named '" + wanted + "'";
    return kernels.isEmpty()
        ? missing + ", nor any other; is the word 'kernel' missing?"
        : missing + "; the nearest: " + String.join(", ", names(wanted, kernels));
  }

  /** The few that are fewest edits away, the nearest first. */
  private static List<String> names(String wanted, Collection<String> names) {
    String plain = wanted.toLowerCase(Locale.ROOT);
    return names.stream()
        .sorted(Comparator.comparingInt(name -> distance(plain, name.toLowerCase(Locale.ROOT))))
        .limit(MOST)
        .toList();
  }

  private static int distance(String from, String to) {
    int[] row = new int[to.length() + 1];
    for (int j = 0; j < row.length; j++) {
      row[j] = j;
    }
    for (int i = 0; i < from.length(); i++) {
      int diagonal = row[0]++;
      for (int j = 1; j < row.length; j++) {
        int replaced = diagonal + (from.charAt(i) == to.charAt(j - 1) ? 0 : 1);
        diagonal = row[j];
        row[j] = Math.min(replaced, Math.min(row[j], row[j - 1]) + 1);
      }
    }
    return row[to.length()];
  }
}
