package io.kernelbind.internal.translation;

import io.kernelbind.internal.jni.Dialogue.Answer;
import io.kernelbind.internal.jni.Dialogue.ClassName;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/** Finds the code of classes. It keeps what it has read, for one thread and one program. */
final class ClassFiles {
  private static final int MAX_SIZE = 16 << 20;

  private static final Set<String> BOXES =
      Set.of(
          "Boolean", "Byte", "Character", "Short", "Integer", "Long", "Float", "Double", "Number");

  private final Map<Class<?>, Answer> known = new HashMap<>();

  Answer define(Class<?> type, Kinds kinds) throws ReflectiveOperationException {
    if (type.isHidden() && type.getName().contains("$$Lambda")) {
      return lambda(type, kinds);
    }
    Answer answer = known.containsKey(type) ? known.get(type) : read(type);
    known.put(type, answer);
    return answer;
  }

  private static Answer read(Class<?> type) {
    String remedy = "Load it from a jar or a folder, or have its loader serve it as a resource.";
    try (InputStream in = type.getResourceAsStream("/" + Kinds.nameOf(type) + ".class")) {
      byte[] bytes = in == null ? null : in.readNBytes(MAX_SIZE + 1);
      if (bytes == null) {
        return new Answer.Unknown("the bytes of " + type.getName() + " cannot be had. " + remedy);
      }
      return bytes.length > MAX_SIZE
          ? new Answer.Unknown(type.getName() + " is larger than the limit of 16 MiB. Divide it.")
          : new Answer.File(bytes);
    } catch (IOException e) {
      return new Answer.Unknown(type.getName() + " cannot be read: " + e + ". " + remedy);
    }
  }

  /**
   * The JVM keeps no bytes of a lambda's class, but it shows the constants. Among those is the
   * method that it calls, beside any that only box or unbox.
   */
  private static Answer lambda(Class<?> type, Kinds kinds) throws ReflectiveOperationException {
    Object pool = Members.unlocked(Class.class.getDeclaredMethod("getConstantPool")).invoke(type);
    Method size = Members.unlocked(pool.getClass().getMethod("getSize"));
    Method tag = Members.unlocked(pool.getClass().getMethod("getTagAt", int.class));
    Method member = Members.unlocked(pool.getClass().getMethod("getMemberRefInfoAt", int.class));
    String[] target = null;
    for (int index = 1, count = (Integer) size.invoke(pool); index < count; index++) {
      if (tag.invoke(pool, index).toString().endsWith("METHODREF")) {
        String[] found = (String[]) member.invoke(pool, index);
        target = isPlumbing(found) || (target != null && !isBoxing(target)) ? target : found;
      }
    }
    if (target == null || target[0].startsWith("java/lang/invoke/")) {
      return new Answer.Unknown(
          "the method behind a method reference cannot be found. Write a lambda.");
    }
    var captured = new ArrayList<String>();
    for (Field field : type.getDeclaredFields()) {
      if (!Modifier.isStatic(field.getModifiers())) {
        captured.add(
            Members.field(type, "arg$" + (captured.size() + 1)).getType().descriptorString());
      }
    }
    var interfaces = new ArrayList<ClassName>();
    for (Class<?> implemented : type.getInterfaces()) {
      interfaces.add(kinds.describe(implemented));
    }
    return new Answer.Lambda(target[0], target[1], target[2], captured, interfaces);
  }

  private static boolean isPlumbing(String[] method) {
    return method[0].contains("$$Lambda")
        || (method[1].equals("<init>")
            && method[0].matches("java/(lang/Object|lang/invoke/Serial.*|io/NotSerial.*)"));
  }

  private static boolean isBoxing(String[] method) {
    return method[0].startsWith("java/lang/")
        && BOXES.contains(method[0].substring("java/lang/".length()))
        && (method[1] + method[2]).matches("valueOf\\(.\\).*|[a-z]+Value\\(\\).");
  }
}
