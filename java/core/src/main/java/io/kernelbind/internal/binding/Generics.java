package io.kernelbind.internal.binding;

import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.util.HashMap;
import java.util.Map;

/** What the type variables of an interface's ancestors stand for in that interface. */
final class Generics {
  private final Map<Type, Type> meanings = new HashMap<>();

  Generics(Class<?> type) {
    learn(type);
  }

  private void learn(Class<?> type) {
    for (Type parent : type.getGenericInterfaces()) {
      if (parent instanceof ParameterizedType applied) {
        Type[] variables = erase(parent).getTypeParameters();
        for (int index = 0; index < variables.length; index++) {
          meanings.put(variables[index], applied.getActualTypeArguments()[index]);
        }
      }
      learn(erase(parent));
    }
  }

  Class<?> erase(Type type) {
    Type meant = resolve(type);
    if (meant instanceof ParameterizedType applied) {
      return (Class<?>) applied.getRawType();
    }
    return meant instanceof GenericArrayType array
        ? erase(array.getGenericComponentType()).arrayType()
        : (Class<?>) meant;
  }

  /** The first type argument, or {@code Object} if there is none. */
  Class<?> argument(Type type) {
    return erase(argumentType(type));
  }

  Type argumentType(Type type) {
    return resolve(type) instanceof ParameterizedType applied
        ? applied.getActualTypeArguments()[0]
        : Object.class;
  }

  private Type resolve(Type type) {
    if (type instanceof TypeVariable<?> variable) {
      return resolve(meanings.getOrDefault(variable, variable.getBounds()[0]));
    }
    return type instanceof WildcardType wildcard ? resolve(wildcard.getUpperBounds()[0]) : type;
  }
}
