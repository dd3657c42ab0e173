package io.kernelbind;

import static io.kernelbind.internal.Checks.invalid;

import io.kernelbind.internal.Checks;
import io.kernelbind.internal.binding.Expressions;
import io.kernelbind.internal.binding.FunctionText;
import io.kernelbind.internal.call.Session;
import io.kernelbind.internal.jni.Protocol.Form;
import io.kernelbind.internal.program.Appendix;
import io.kernelbind.internal.program.Compiler;
import io.kernelbind.internal.program.Precompiler;
import io.kernelbind.internal.program.Recipe;
import io.kernelbind.internal.program.Translated;
import io.kernelbind.internal.program.Warnings;
import io.kernelbind.internal.source.BuildOptions;
import io.kernelbind.internal.source.Literals;
import io.kernelbind.internal.source.SourceLocation;
import java.io.IOException;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Kernels that are yet to be built: where they come from, with their defines and build options.
 *
 * <p>A program is an immutable value. It needs no closing and any thread may use it. It names its
 * files rather than holds them: they and their headers are read each time it is bound.
 *
 * <h2>Headers</h2>
 *
 * <p>{@code #include} looks in this order:
 *
 * <ol>
 *   <li>beside the file that includes it, for a name in quotes;
 *   <li>in each {@code -I} folder, which for a resource is tried beside the program, from the root
 *       of the class path, and on disk;
 *   <li>beside the program, which for a {@link Source} is beside its interface;
 *   <li>for a resource, from the root of the class path;
 *   <li>among Kernelbind's own headers, such as {@code kernelbind/random.h}.
 * </ol>
 *
 * <p>Guards, {@code #pragma once}, {@code __has_include} and up to 100 names given by macros work,
 * and {@code #include_next} does not. Includes nest 200 deep, and a header with no guard may be
 * inside itself twice. If the joined text would pass 8 MiB, further builds find out which parts the
 * compiler reaches. A module then holds only those that its first device reached.
 *
 * <h2>Text</h2>
 *
 * <p>Files are UTF-8, or UTF-16 with a byte-order mark. Bytes of another encoding are passed over
 * in comments, and refused elsewhere. Any line end serves. Outside strings, wide spaces, NUL and
 * Ctrl-Z are spaces, and zero-width characters and colour codes are dropped.
 */
public final class Program {
  private static final ClassValue<Program> ANNOTATED =
      new ClassValue<>() {
        @Override
        protected Program computeValue(Class<?> type) {
          return fromAnnotation(type).withExpressionsOf(type);
        }
      };

  private static final ClassValue<Appendix> EXPRESSIONS =
      new ClassValue<>() {
        @Override
        protected Appendix computeValue(Class<?> type) {
          return Expressions.areIn(type)
              ? Expressions.gather(type, ApiUnwrapper.INSTANCE)
              : Appendix.NONE;
        }
      };

  private final Recipe recipe;
  private final boolean profiled;
  private final boolean checked;

  /** Keeps alive the class that the recipe refers to weakly. */
  private final @Nullable Class<?> anchor;

  private Program(Recipe recipe, boolean profiled, boolean checked, @Nullable Class<?> anchor) {
    this.recipe = recipe;
    this.profiled = profiled;
    this.checked = checked;
    this.anchor = anchor;
  }

  private Program(Form form, SourceLocation root, @Nullable Class<?> anchor) {
    this(new Recipe(form, root, BuildOptions.NONE, Appendix.NONE), false, false, anchor);
  }

  /** OpenCL C text. Its headers are looked for in {@code -I} folders and the working folder. */
  public static Program of(String source) {
    Checks.given(source, "source");
    return new Program(Form.SOURCE, new SourceLocation.Text("<source>", source, null), null);
  }

  /**
   * The program that the {@link Source} annotation of an interface describes, with the kernels for
   * its {@link Each} and {@link Reduce} methods. One that has such methods needs no source.
   *
   * @throws IllegalArgumentException if the annotation is missing or malformed
   */
  public static Program of(Class<?> type) {
    return ANNOTATED.get(Checks.given(type, "type"));
  }

  /** The {@link KernelMethod}s of a class, which are translated when the program is first bound. */
  public static Program java(Class<?> type) {
    return new Program(Form.SOURCE, SourceLocation.of(type), type);
  }

  /** A file of OpenCL C. */
  public static Program file(Path file) {
    return new Program(Form.SOURCE, SourceLocation.of(file), null);
  }

  /** A resource of OpenCL C, found as {@code anchor.getResource(name)} would find it. */
  public static Program resource(Class<?> anchor, String name) {
    return new Program(Form.SOURCE, SourceLocation.of(anchor, name), anchor);
  }

  /** A file that {@link #writeModule} wrote. A module holds native code: load only your own. */
  public static Program module(Path file) {
    return new Program(Form.BINARY, SourceLocation.of(file), null);
  }

  /** A resource that {@link #writeModule} wrote. */
  public static Program module(Class<?> anchor, String name) {
    return new Program(Form.BINARY, SourceLocation.of(anchor, name), anchor);
  }

  /**
   * A file of SPIR-V for OpenCL, for devices that take it.
   *
   * <p>Those have {@code cl_khr_il_program}, or OpenCL 2.1 or 2.2. Signatures are read from the
   * code, which holds less than a source. Unless the declared names of types were kept, integers
   * are signed, a pointer to scalars or vectors takes any array, and a {@code local} one may need
   * {@link Local#bytes}. SPIR-V has no checksum, so damage other than truncation is left to the
   * driver.
   */
  public static Program spirv(Path file) {
    return new Program(Form.SPIRV, SourceLocation.of(file), null);
  }

  /** A resource of SPIR-V for OpenCL, for devices that take it. */
  public static Program spirv(Class<?> anchor, String name) {
    return new Program(Form.SPIRV, SourceLocation.of(anchor, name), anchor);
  }

  /** SPIR-V for OpenCL, for devices that take it. The bytes are copied. */
  public static Program spirv(byte[] code) {
    Checks.given(code, "code");
    return new Program(
        Form.SPIRV, new SourceLocation.Bytes("<SPIR-V>", ByteBuffer.wrap(code.clone())), null);
  }

  /** Defines a macro as 1, as {@code -D name} would. */
  public Program define(String name) {
    return define(name, "1");
  }

  /** Defines a macro as 1 or 0. */
  public Program define(String name, boolean value) {
    return define(name, value ? "1" : "0");
  }

  /** Defines a macro as an {@code int} constant. */
  public Program define(String name, int value) {
    return define(name, Literals.of(value));
  }

  /** Defines a macro as a {@code long} constant. */
  public Program define(String name, long value) {
    return define(name, Literals.of(value));
  }

  /** Defines a macro as exactly this {@code float}. */
  public Program define(String name, float value) {
    return define(name, Literals.of(value));
  }

  /** Defines a macro as exactly this {@code double}. */
  public Program define(String name, double value) {
    return define(name, Literals.of(value));
  }

  /**
   * Defines a macro as one line of OpenCL C, such as {@code "unsigned int"}. The name may have
   * parameters, as in {@code "SQUARE(x)"}. A later definition of a name replaces an earlier one.
   *
   * @throws IllegalArgumentException if the name or the text could not stand in a {@code #define}
   * @throws IllegalStateException if this is a module or SPIR-V, which are compiled already
   */
  public Program define(String name, String text) {
    Checks.given(name, "name");
    Checks.given(text, "text");
    return with(recipe.options().define(name, text));
  }

  /**
   * Defines a function by a text like that of an {@link Each}, so that a kernel can be given its
   * test or its formula at run time. It follows the source, which declares it and may call it.
   *
   * <pre>{@code program.function("float weight(float _, long index)", "x -> x / (index + 1)")}
   * </pre>
   *
   * <p>The compiler's errors quote the text. A later function with the same declaration replaces an
   * earlier one.
   *
   * @param declaration the head of the function, with {@code _} for each parameter that the text
   *     names. The text may use the others by the names that they have here.
   * @param text the names, an arrow, and an expression or a block of OpenCL C
   * @throws IllegalArgumentException if the text is malformed, or does not fit the declaration
   * @throws IllegalStateException if this is a module or SPIR-V, which are compiled already
   */
  public Program function(String declaration, String text) {
    Checks.given(declaration, "declaration");
    Checks.given(text, "text");
    requireSource("Give the function to");
    return with(recipe.appendix().with(FunctionText.declared(declaration, text)));
  }

  /**
   * Adds one or more build options, such as {@code "-cl-fast-relaxed-math"}, {@code "-D N=8"} or
   * {@code "-I my headers"}. Double quotes group words.
   *
   * <p>{@code -w} is added unless {@code -Werror} is given, because drivers count warnings on
   * standard error. On NVIDIA, {@code -Werror} costs a further build in a helper process, and is
   * dropped with a logged warning if no helper can start.
   *
   * @throws IllegalArgumentException if the text is not a list of options
   * @throws IllegalStateException if this is a module, whose options were fixed when it was written
   */
  public Program option(String option) {
    return with(recipe.options().parse(Checks.given(option, "option")));
  }

  /**
   * The same program, with the device's fastest floating arithmetic in place of the JVM's bits. It
   * may assume that there is no NaN and no infinity. A kernel in Java keeps all its checks.
   */
  public Program fastMath() {
    return option(Translated.FAST_MATH);
  }

  /**
   * The same program, whose kernels in Java have the floating arithmetic of OpenCL C in place of
   * the JVM's bits: a multiplication and an addition may be fused, and a division or a root may be
   * a few bits out. Unlike {@link #fastMath}, it keeps NaN and the infinities.
   */
  public Program deviceMath() {
    return option(Translated.DEVICE_MATH);
  }

  /** The same program, with device times in its bindings' profiles. */
  public Program profiled() {
    return new Program(recipe, true, checked, anchor);
  }

  /** This program, with its calls in checked mode whatever {@code kernelbind.check} says. */
  public Program checked() {
    return new Program(recipe, profiled, true, anchor);
  }

  /**
   * A SHA-256, in hexadecimal, of what this program is made of for a device: its code, headers,
   * defines and options as they are now. Where its files lie does not count. It may differ from one
   * release of Kernelbind to the next.
   *
   * @throws BuildException if the program cannot be read
   */
  public String fingerprint(Device device) {
    try {
      return Compiler.fingerprint(Checks.given(device, "the device").context, recipe);
    } finally {
      Reference.reachabilityFence(anchor);
    }
  }

  /**
   * What a device's compiler warns of in this program's own text, with its notes. Each call runs
   * the compiler, whatever the driver has cached. A module or SPIR-V has no warnings.
   *
   * @throws BuildException if the program does not build
   */
  public List<Diagnostic> warnings(Device device) {
    try {
      return Warnings.of(Checks.given(device, "the device").context, recipe);
    } finally {
      Reference.reachabilityFence(anchor);
    }
  }

  /**
   * Builds this program for each device and writes a module that {@link #module(Path)} loads with
   * no compiler run. The file is replaced whole or not at all.
   *
   * @param withSource whether to include the source, to be built on any other device or driver
   * @throws BuildException if the program does not build on one of the devices
   * @throws IllegalArgumentException if there is neither a device nor the source to write
   * @throws IllegalStateException if this program is not OpenCL C
   */
  public void writeModule(Path file, List<Device> devices, boolean withSource) throws IOException {
    Checks.given(file, "file");
    Checks.given(devices, "devices").forEach(device -> Checks.given(device, "a device"));
    requireSource("Write the module from");
    try {
      var contexts = devices.stream().map(device -> device.context).toList();
      Precompiler.write(recipe, contexts, () -> Device.best().context, withSource, file);
    } finally {
      Reference.reachabilityFence(anchor);
    }
  }

  /** Compiled code has those kernels already, or else binding says that it lacks them. */
  Program withExpressionsOf(Class<?> type) {
    return with(recipe.appendix().withExpressionsOf(EXPRESSIONS.get(type)));
  }

  private Program with(Appendix appendix) {
    return appendix.equals(recipe.appendix()) ? this : with(recipe.options(), appendix);
  }

  private Program with(BuildOptions options, Appendix appendix) {
    var changed = new Recipe(recipe.form(), recipe.root(), options, appendix);
    return new Program(changed, profiled, checked, anchor);
  }

  private void requireSource(String remedy) {
    if (recipe.form() != Form.SOURCE) {
      throw new IllegalStateException(
          origin() + " is compiled already. " + remedy + " its OpenCL C source.");
    }
  }

  Session open(Device device, String owner) {
    try {
      return new Session(device.context, recipe, profiled, checked, owner);
    } finally {
      Reference.reachabilityFence(anchor);
    }
  }

  /** The name that messages give this program: its file, resource or interface. */
  String origin() {
    return recipe.root().name();
  }

  Recipe recipe() {
    return recipe;
  }

  private Program with(BuildOptions options) {
    if (recipe.form() == Form.BINARY) {
      throw new IllegalStateException(
          origin() + " is a precompiled module. Give defines and options when you write it.");
    }
    if (recipe.form() == Form.SPIRV && !options.defines().isEmpty()) {
      throw new IllegalStateException(
          origin() + " is SPIR-V. Give defines to the compiler that makes it.");
    }
    if (recipe.root() instanceof SourceLocation.Java && !options.defines().isEmpty()) {
      throw new IllegalStateException(
          origin() + " is in Java, which has no macros. Pass an argument instead.");
    }
    return with(options, recipe.appendix());
  }

  private static Program fromAnnotation(Class<?> type) {
    Set<Class<?>> owners = new LinkedHashSet<>();
    findAnnotated(type, owners);
    if (owners.isEmpty() && Expressions.areIn(type)) {
      return new Program(Form.SOURCE, new SourceLocation.Text(type.getName(), "", null), null);
    }
    if (owners.isEmpty()) {
      throw invalid("%s has no @Source. Add one, or pass a Program to bind.", type.getName());
    }
    if (owners.size() > 1) {
      throw invalid(
          "%s inherits a @Source from each of %s. Give it one of its own.",
          type.getName(), owners.stream().map(Class::getName).toList());
    }
    Class<?> owner = owners.iterator().next();
    Source source = Objects.requireNonNull(owner.getDeclaredAnnotation(Source.class));
    try {
      Program program = bare(owner, source);
      for (String define : source.defines()) {
        program = program.with(program.recipe.options().define(define));
      }
      for (String option : source.options()) {
        program = program.option(option);
      }
      return source.fastMath() ? program.fastMath() : program;
    } catch (IllegalArgumentException | IllegalStateException e) {
      throw new IllegalArgumentException(
          "The @Source of " + owner.getName() + " is wrong: " + e.getMessage(), e);
    }
  }

  private static void findAnnotated(Class<?> type, Set<Class<?>> owners) {
    if (type.getDeclaredAnnotation(Source.class) != null) {
      owners.add(type);
      return;
    }
    for (Class<?> parent : type.getInterfaces()) {
      findAnnotated(parent, owners);
    }
  }

  private static Program bare(Class<?> owner, Source source) {
    String text = source.value();
    String name = source.resource();
    if (source.java() != void.class && text.isEmpty() && name.isEmpty()) {
      return java(source.java());
    }
    if (text.isEmpty() == name.isEmpty() || source.java() != void.class) {
      throw invalid("Give either the text or resource = \"name.cl\" or java = Name.class.");
    }
    if (name.isEmpty()) {
      if (text.matches("[\\w./-]+\\.(cl|kbm|spv)")) {
        throw invalid("Its text is a file name. Write @Source(resource = \"%s\").", text);
      }
      SourceLocation beside = SourceLocation.of(owner, "source");
      return new Program(
          Form.SOURCE, new SourceLocation.Text(owner.getName(), text, beside), owner);
    }
    if (name.endsWith(".kbm")) {
      return module(owner, name);
    }
    return name.endsWith(".spv") ? spirv(owner, name) : resource(owner, name);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Program that
        && recipe.equals(that.recipe)
        && profiled == that.profiled
        && checked == that.checked;
  }

  @Override
  public int hashCode() {
    return Objects.hash(recipe, profiled, checked);
  }

  @Override
  public String toString() {
    return "Program " + origin();
  }
}
