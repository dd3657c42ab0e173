package com.aparapi.device;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.aparapi.opencl.OpenCL;
import io.kernelbind.Program;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The OpenCL C that an interface's annotations hold or name. */
final class Sources {
  private interface Part {
    String text();
  }

  private record Resource(Class<?> owner, String name) implements Part {
    Resource {
      name = name.startsWith("/") ? name.substring(1) : name;
    }

    @Override
    public String text() {
      try (InputStream in = owner.getClassLoader().getResourceAsStream(name)) {
        if (in == null) {
          throw new IllegalArgumentException(
              "%s: there is no resource %s. @Resource names it from the root of the class path."
                  .formatted(owner.getName(), name));
        }
        return new String(in.readAllBytes(), UTF_8).replace("\uFEFF", "");
      } catch (IOException e) {
        throw new UncheckedIOException(owner.getName() + ": cannot read " + name, e);
      }
    }
  }

  private final Class<?> type;
  private final List<Part> parts;

  /**
   * Whether a lone resource is known to exist. The core's advice on a missing one would mislead.
   */
  private volatile boolean found;

  Sources(Class<?> type) {
    Map<Object, Part> collected = new LinkedHashMap<>();
    collect(type, collected);
    this.type = type;
    this.parts = List.copyOf(collected.values());
  }

  /** Resources are read anew for each bind. */
  Program program() {
    if (parts.isEmpty()) {
      throw new IllegalArgumentException(
          type.getName()
              + " has no source. Give it @Source or @Resource, give its methods @Kernel, or pass"
              + " the source to bind.");
    }
    if (parts.size() > 1) {
      return Program.of(parts.stream().map(Part::text).collect(joining("\n")));
    }
    // A lone resource keeps its name in the compiler's messages, and finds headers beside itself.
    if (parts.get(0) instanceof Resource resource) {
      if (!found) {
        String unused = resource.text();
        found = true;
      }
      return Program.resource(resource.owner(), "/" + resource.name());
    }
    return Program.of(parts.get(0).text());
  }

  /** An interface that has no source of its own takes its parents', then its methods' bodies. */
  private static void collect(Class<?> type, Map<Object, Part> parts) {
    boolean hasOwn = false;
    for (Annotation annotation : type.getDeclaredAnnotations()) {
      if (annotation instanceof OpenCL.Source source) {
        String text = source.value();
        parts.put(source, () -> text);
        hasOwn = true;
      } else if (annotation instanceof OpenCL.Resource resource) {
        parts.put(resource, new Resource(type, resource.value()));
        hasOwn = true;
      }
    }
    if (hasOwn) {
      return;
    }
    for (Class<?> parent : type.getInterfaces()) {
      collect(parent, parts);
    }
    Method[] methods = type.getDeclaredMethods();
    Arrays.sort(methods, Comparator.comparing(Method::toString));
    for (Method method : methods) {
      OpenCL.Kernel body = method.getAnnotation(OpenCL.Kernel.class);
      if (body != null && !method.isBridge()) {
        var kernel = new KernelMethod(method);
        parts.put(kernel.name(), () -> kernel.define(body.value()));
      }
    }
  }
}
