package io.kernelbind.internal.translation;

import io.kernelbind.internal.Types;
import io.kernelbind.internal.jni.Dialogue;
import io.kernelbind.internal.jni.Dialogue.Input;
import io.kernelbind.internal.jni.Dialogue.Layout;
import io.kernelbind.internal.jni.Dialogue.Translation;
import java.lang.reflect.Field;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A kernel's code for one set of classes. Thread-safe. */
public final class Variant {
  /** How the objects of one class lie in the pool. */
  @SuppressWarnings("ArrayRecordComponent") // Never changed or compared.
  record Packing(Layout layout, Field[] fields, int[][] kinds) {}

  public final Translation translation;

  /** Whether it can run on a piece of its arrays with no proof that it keeps to that. */
  public final boolean checksPieces;

  /** False if the code for a real call's classes may write more than this does. */
  public final boolean isComplete;

  final Kinds kinds;
  final Place[] places;
  final IdentityHashMap<Class<?>, Packing> packings = new IdentityHashMap<>();
  final boolean hasPool;

  /**
   * The classes that it, and those before it, have met in the pool. Those of unrelated loaders are
   * not passed on, or each new plug-in's code would keep all the old ones.
   */
  final Map<Slot, Set<Class<?>>> seen;

  /** Most calls have the numbers of the one before, and so need not ask the guard. */
  volatile @Nullable Verdict latest;

  /** How many objects the latest pool has held, so that the next need not grow. */
  volatile int latestObjects;

  Variant(Translation translation, Survey survey, boolean checksPieces)
      throws NoSuchFieldException {
    this.translation = translation;
    this.checksPieces = checksPieces;
    this.isComplete = survey.isComplete;
    this.kinds = survey.kinds;
    this.seen = kinds.areOneFamily() ? new Survey.Hints(survey.hints.seen).seen : Map.of();
    this.places = survey.places.toArray(new Place[0]);
    boolean pools = false;
    for (Place place : places) {
      pools |= place.isPooled;
    }
    this.hasPool = pools;
    for (Layout layout : translation.layouts()) {
      Class<?> holder = kinds.numbered(layout.holder());
      var fields = new Field[layout.fields().size()];
      var allowed = new int[Math.max(1, fields.length)][];
      allowed[0] = survey.slots.get(new Slot(holder, null));
      for (int index = 0; index < fields.length; index++) {
        fields[index] = survey.field(layout.fields().get(index).field());
        allowed[index] = survey.slots.get(new Slot(holder, fields[index]));
      }
      packings.put(holder, new Packing(layout, fields, allowed));
    }
  }

  /** What messages call an input. A captured variable goes by the name that its lambda gives it. */
  public String nameOf(int input) {
    return translation.inputs().get(input).name();
  }

  /** The fields that lead to an input. */
  public String pathOf(Input input) {
    return places[input.place()].path;
  }

  /** Whether an input is a table of the JDK's, which no user can reach. */
  public boolean isOfJdk(Input input) {
    String path = pathOf(input);
    return path.startsWith("java.") || path.startsWith("jdk.");
  }

  /** A kernel of Kernelbind's own goes by the method and the line of the code that it is given. */
  public String title(String kernel) {
    Dialogue.Frame start = translation.start();
    if (start == null || !kinds.numbered(0).getName().startsWith(Types.class.getPackageName())) {
      return kernel;
    }
    // What javac, Kotlin and Scala put around the name of the method that holds a lambda.
    String method =
        start
            .method()
            .replaceAll("(\\$lambda|\\$+anonfun)?[$-]\\d+.*", "")
            .replaceAll("^(lambda|\\$anonfun)\\$", "");
    String owner = start.owner().replaceAll("^.*\\.|\\$$", "");
    return owner + (method.isEmpty() ? "" : "." + method) + ":" + start.line();
  }

  /** Throws what the item in a record has thrown. {@code where} is what the user called. */
  public void rethrow(int[] record, String where) {
    Failures.rethrow(this, record, where);
  }
}
