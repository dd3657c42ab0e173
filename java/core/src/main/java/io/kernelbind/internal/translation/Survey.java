package io.kernelbind.internal.translation;

import io.kernelbind.internal.jni.Dialogue.Answer;
import io.kernelbind.internal.jni.Dialogue.ClassName;
import io.kernelbind.internal.jni.Dialogue.Constant;
import io.kernelbind.internal.jni.Dialogue.FieldName;
import io.kernelbind.internal.jni.Dialogue.Found;
import io.kernelbind.internal.jni.Dialogue.Origin;
import io.kernelbind.internal.jni.Dialogue.Question;
import io.kernelbind.internal.jni.Native;
import io.kernelbind.internal.memory.Element;
import io.kernelbind.internal.memory.Region;
import io.kernelbind.internal.memory.Rows;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Answers the compiler for one kernel, from the classes and from one call's objects. */
final class Survey implements Native.Host {
  final Kinds kinds = new Kinds();
  final List<Place> places = new ArrayList<>();

  /** The kinds that each slot of the pool is ready for, in order. */
  final Map<Slot, int[]> slots = new HashMap<>();

  /** False if it had to guess a class, so that the code of a real call may do more. */
  boolean isComplete = true;

  private final ClassFiles files;
  final Hints hints;
  private final Census census;
  private final IdentityHashMap<Object, Integer> constants = new IdentityHashMap<>();
  private final boolean hasArguments;

  /**
   * Null unless it only looks for what no call could translate. Then it guesses no class but these,
   * and reads no static field that may change.
   */
  @Nullable Set<Class<?>> exact;

  /** Whether a class has failed to load or to start. */
  boolean lacksClass;

  /** By place. */
  private @Nullable Object[] samples;

  /** What earlier calls of a kernel have shown. */
  static final class Hints {
    final Map<Slot, Set<Class<?>>> seen = new HashMap<>();

    /** The paths of arrays that the pool holds too, and that must therefore lie only there. */
    final Set<String> pooled = new HashSet<>();

    Hints(Map<Slot, Set<Class<?>>> earlier) {
      earlier.forEach((slot, classes) -> seen.put(slot, new LinkedHashSet<>(classes)));
    }
  }

  Survey(Method kernel, @Nullable Object @Nullable [] arguments, ClassFiles files, Hints hints) {
    this.files = files;
    this.hints = hints;
    this.census = new Census(hints.seen);
    this.hasArguments = arguments != null;
    this.samples = new Object[0];
    if (!Modifier.isStatic(kernel.getModifiers())) {
      add(new Place("this", kernel.getDeclaringClass(), -1, null, null), Place.ABSENT);
    }
    for (Class<?> type : kernel.getParameterTypes()) {
      int index = places.size();
      add(
          new Place("#" + index, type, -1, null, null),
          arguments == null ? Place.ABSENT : arguments[index]);
    }
  }

  @Override
  public Answer answer(Question question) {
    try {
      return look(question);
    } catch (ClassNotFoundException | NoClassDefFoundError e) {
      lacksClass = true;
      return new Answer.Unknown("a class cannot be loaded: " + e + ". Put it on the class path.");
    } catch (ReflectiveOperationException | LinkageError e) {
      lacksClass |= e instanceof ExceptionInInitializerError;
      return new Answer.Unknown(
          "this cannot be read: "
              + (e.getCause() != null ? e.getCause() : e)
              + ". Pass its value instead.");
    }
  }

  private Answer look(Question question) throws ReflectiveOperationException {
    if (question instanceof Question.Resolve it) {
      ClassLoader loader = kinds.numbered(it.from()).getClassLoader();
      return new Answer.Named(
          kinds.describe(Class.forName(it.name().replace('/', '.'), false, loader)));
    } else if (question instanceof Question.Define it) {
      return files.define(kinds.numbered(it.number()), kinds);
    } else if (question instanceof Question.Initialise it) {
      Class<?> type = kinds.numbered(it.number());
      return new Answer.Flag(Class.forName(type.getName(), true, type.getClassLoader()) == type);
    } else if (question instanceof Question.Extends it) {
      return new Answer.Flag(
          kinds.numbered(it.parent()).isAssignableFrom(kinds.numbered(it.child())));
    } else if (question instanceof Question.Visit it) {
      return visit(it.origin());
    } else if (question instanceof Question.Locate it) {
      return Placements.locate(field(it.field()));
    } else if (question instanceof Question.Omits it) {
      return new Answer.Flag(
          Placements.omits(kinds.numbered(it.owner()), it.name(), it.descriptor()));
    } else if (question instanceof Question.Open it) {
      Place place = places.get(it.place());
      // Other threads may be changing an atomic array, so only its differences are written back.
      boolean isAtomic = place.field != null && Pool.isAtomic(place.field.getDeclaringClass());
      place.isBlock =
          !isAtomic
              && !hints.pooled.contains(place.path)
              && canBeBlock(place.type, samples[it.place()]);
      return new Answer.Flag(!place.isBlock);
    } else if (question instanceof Question.Pool it) {
      places.get(it.place()).isPooled = true;
      if (samples[it.place()] != null && samples[it.place()] != Place.ABSENT) {
        census.add(Objects.requireNonNull(samples[it.place()]));
      }
      return new Answer.Flag(true);
    }
    var it = (Question.Follow) question;
    var slot = new Slot(kinds.numbered(it.holder()), it.field() == null ? null : field(it.field()));
    List<Found> found = possible(slot.type(), census.follow(slot), hasArguments);
    slots.put(slot, kindsOf(found, true));
    return new Answer.Objects(0, found, true);
  }

  private static boolean canBeBlock(Class<?> declared, @Nullable Object sample) {
    if (sample == null || sample == Place.ABSENT || sample instanceof Region) {
      return Element.ofArray(Rows.rowType(declared)) != null;
    }
    return Rows.isBlock(sample);
  }

  Field field(FieldName name) throws NoSuchFieldException {
    return Members.field(kinds.numbered(name.owner()), name.name());
  }

  private Answer visit(Origin origin) throws ReflectiveOperationException {
    if (origin instanceof Origin.Parameter it) {
      return describe(it.index());
    } else if (origin instanceof Origin.Global it) {
      return member(-1, field(it.field()));
    } else if (origin instanceof Origin.Member it) {
      return member(it.parent(), field(it.field()));
    } else if (origin instanceof Origin.Table it) {
      Method table = kinds.numbered(it.method().owner()).getDeclaredMethod(it.method().name());
      return certain(Members.unlocked(table).invoke(null), int[].class);
    }
    var it = (Origin.Item) origin;
    Object array = Objects.requireNonNull(samples[it.parent()]);
    return certain(Array.get(array, it.index()), array.getClass().getComponentType());
  }

  private Answer member(int parent, Field field) {
    String path =
        (parent < 0 ? field.getDeclaringClass().getName() : places.get(parent).path)
            + "."
            + field.getName();
    var place = new Place(path, field.getType(), parent, field, null);
    boolean isOpen = exact != null && !Modifier.isFinal(field.getModifiers());
    Object sample = isOpen ? Place.ABSENT : place.read(samples);
    boolean isFinal =
        (parent < 0 || !Pool.isAtomic(field.getDeclaringClass()))
            && Modifier.isFinal(field.getModifiers())
            && (parent < 0 || places.get(parent).constant != null);
    // A class that binds its own kernels as it starts has yet to set the fields that follow.
    boolean isBlank =
        sample == null || (isFinal && field.getType().isPrimitive() && Members.bits(sample) == 0);
    return isFinal && !(isBlank && parent < 0 && Members.isInitialising(field.getDeclaringClass()))
        ? certain(sample, field.getType(), path)
        : describe(add(place, sample));
  }

  private Answer certain(@Nullable Object value, Class<?> type) {
    return certain(value, type, "");
  }

  private Answer certain(@Nullable Object value, Class<?> type, String path) {
    if (value == null) {
      return new Answer.Objects(add(new Place(path, type, -1, null, null), null), List.of(), true);
    }
    if (type.isPrimitive()) {
      return new Answer.Bits(
          type == float.class ? Members.bits(value) & 0xFFFFFFFFL : Members.bits(value));
    }
    Found found = constant(value, path);
    return new Answer.Objects(
        Objects.requireNonNull(found.constant()).place(), List.of(found), false);
  }

  private Found constant(Object value, String path) {
    Integer place = constants.get(value);
    if (place == null) {
      place = add(new Place(path, value.getClass(), -1, null, value), value);
      constants.put(value, place);
    }
    String text = value instanceof String string ? string : "";
    if (value instanceof Enum<?> named) {
      kinds.addConstant(value, place);
      text = named.name();
    }
    int length = value.getClass().isArray() ? Array.getLength(value) : 0;
    ClassName mirrored = value instanceof Class<?> type ? kinds.describe(type) : null;
    return new Found(kinds.describe(value.getClass()), new Constant(place, length, text, mirrored));
  }

  private int add(Place place, @Nullable Object sample) {
    if (samples.length == places.size()) {
      samples = Arrays.copyOf(samples, 2 * samples.length + 8);
    }
    samples[places.size()] = sample;
    places.add(place);
    return places.size() - 1;
  }

  private Answer describe(int index) {
    Place place = places.get(index);
    Object sample = samples[index];
    if (place.type.isPrimitive()) {
      return new Answer.Objects(index, List.of(), false);
    }
    Set<Class<?>> seen = new HashSet<>();
    if (sample != null && sample != Place.ABSENT) {
      seen.add(
          sample instanceof Enum<?> constant
              ? constant.getDeclaringClass()
              : sample instanceof Region ? place.type : sample.getClass());
    }
    List<Found> found = possible(place.type, seen, hasArguments || sample != Place.ABSENT);
    place.kinds = kindsOf(found, sample == null);
    return new Answer.Objects(index, found, sample == null);
  }

  /** All that a type names, and all that has been seen. Before any call, the type itself too. */
  private List<Found> possible(Class<?> type, Set<Class<?>> seen, boolean isSeen) {
    var classes = new LinkedHashSet<Class<?>>();
    if (!Kinds.addPermitted(type, classes) && !isSeen && seen.isEmpty()) {
      isComplete = false;
      if (Kinds.isConcrete(type) && mayGuess(type)) {
        classes.add(type);
      }
    }
    classes.addAll(seen);
    var found = new ArrayList<Found>();
    for (Class<?> each : classes) {
      if (each.isEnum()) {
        for (Object constant : each.getEnumConstants()) {
          found.add(constant(constant, each.getName() + "." + ((Enum<?>) constant).name()));
        }
      } else {
        found.add(new Found(kinds.describe(each), null));
      }
    }
    return found;
  }

  private boolean mayGuess(Class<?> type) {
    Class<?> element = type.getComponentType();
    return exact == null
        || (element == null ? exact.contains(type) : element.isSealed() || mayGuess(element));
  }

  private static int[] kindsOf(List<Found> found, boolean withNull) {
    int[] kinds = new int[found.size() + (withNull ? 1 : 0)];
    for (int index = 0; index < found.size(); index++) {
      Constant constant = found.get(index).constant();
      kinds[index] = constant != null ? ~constant.place() : found.get(index).of().number() + 1;
    }
    Arrays.sort(kinds);
    return kinds;
  }
}
