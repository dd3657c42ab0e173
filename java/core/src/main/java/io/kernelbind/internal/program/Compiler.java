package io.kernelbind.internal.program;

import static io.kernelbind.internal.Checks.unbuildable;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.kernelbind.BuildException;
import io.kernelbind.Diagnostic;
import io.kernelbind.internal.BoundedCache;
import io.kernelbind.internal.Checks;
import io.kernelbind.internal.jni.Protocol.Code;
import io.kernelbind.internal.jni.Protocol.Form;
import io.kernelbind.internal.jni.Protocol.KernelInfo;
import io.kernelbind.internal.jni.Protocol.Quirk;
import io.kernelbind.internal.lifetime.DeviceContext;
import io.kernelbind.internal.source.BuildLog;
import io.kernelbind.internal.source.Includes;
import io.kernelbind.internal.source.LineMap;
import io.kernelbind.internal.source.Quotes;
import io.kernelbind.internal.source.SourceLocation;
import io.kernelbind.internal.source.SourceReader;
import io.kernelbind.internal.source.SourceText;
import io.kernelbind.internal.telemetry.Telemetry;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Builds programs. Thread-safe. */
public final class Compiler {
  /** A built program, which the caller closes, and its signatures in the order of its kernels. */
  public record Built(
      Code code, Executable executable, List<Signature> signatures, @Nullable Translated java) {
    Built(Code code, Executable executable, List<Signature> signatures) {
      this(code, executable, signatures, null);
    }

    /** The same, with the signatures that Java declares. */
    Built as(Translated java) {
      return new Built(code, executable, java.declared(signatures), java);
    }

    /** Closes the executable if its signatures cannot be had. */
    static Built of(Code code, Executable executable, Supplier<List<Signature>> signatures) {
      try {
        return new Built(code, executable, signatures.get());
      } catch (RuntimeException | Error e) {
        executable.close();
        throw e;
      }
    }
  }

  private record Key(DeviceContext device, Recipe recipe, boolean warnings, KernelShape shape) {}

  private record Known(SourceReader files, Code code, List<Signature> signatures) {}

  /** Holds no driver object: built programs are cached natively, by their code. */
  private static final BoundedCache<Key, Known> KNOWN = new BoundedCache<>(256, 32 << 20);

  private Compiler() {}

  /** Builds a program. While its files stay the same, so does the list of signatures. */
  public static Built compile(DeviceContext device, Recipe recipe, boolean timed) {
    // A GPU's context takes longer than a JVM's first translation, so the two overlap.
    return recipe.root() instanceof SourceLocation.Java && KernelShape.of(device) == KernelShape.GPU
        ? device.preparingFor(() -> translateAndBuild(device, recipe, timed))
        : translateAndBuild(device, recipe, timed);
  }

  private static Built translateAndBuild(DeviceContext device, Recipe recipe, boolean timed) {
    Translated java = Translated.of(device, recipe);
    if (java != null) {
      return translateAndBuild(device, java.recipe(), timed).as(java);
    }
    long start = System.nanoTime();
    Key key = new Key(device, recipe, Warnings.areLogged(), KernelShape.of(device));
    Known known = KNOWN.get(key);
    Built built =
        known != null && known.files().isCurrent()
            ? new Built(
                known.code(), Executable.build(device, known.code(), timed), known.signatures())
            : compileAnew(key, timed);
    if (built.executable().buildLog() != null) {
      Telemetry.built(device, recipe.root().name(), start, System.nanoTime());
    }
    return built;
  }

  /** A digest of a program's code and options. */
  public static String fingerprint(DeviceContext device, Recipe given) {
    Recipe recipe = Translated.inC(device, given);
    SourceReader files = readerOf(recipe);
    byte[] code =
        recipe.form() == Form.SOURCE
            ? LineMap.strip(recipe.appendix().after(include(() -> device, recipe, files)))
                .getBytes(UTF_8)
            : files.require(recipe.root());
    try {
      MessageDigest digest = MessageDigest.getInstance("SHA-256");
      digest.update((recipe.options().driverLine() + "\n").getBytes(UTF_8));
      return HexFormat.of().formatHex(digest.digest(code));
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("every JDK has SHA-256", e);
    }
  }

  static SourceReader readerOf(Recipe recipe) {
    return new SourceReader(
        recipe.form() == Form.SOURCE ? SourceText.MAX_SIZE : ModuleFile.MAX_SIZE);
  }

  private static Built compileAnew(Key key, boolean timed) {
    DeviceContext device = key.device();
    Recipe recipe = key.recipe();
    String origin = recipe.root().name();
    String options = recipe.options().driverLine();
    SourceReader files = readerOf(recipe);
    Built built =
        switch (recipe.form()) {
          case SOURCE -> source(device, origin, join(() -> device, recipe, files), options, timed);
          case BINARY -> Precompiler.load(device, recipe, files.require(recipe.root()), timed);
          case SPIRV -> spirv(device, origin, files.require(recipe.root()), options, timed);
        };
    if (key.warnings()) {
      Warnings.log(device, recipe);
    }
    if (files.isCacheable() && built.java() == null) {
      long weight = files.weight() + 2L * built.code().bytes().length;
      KNOWN.put(key, new Known(files, built.code(), built.signatures()), weight);
    }
    return built;
  }

  /** The whole text of a program. It takes a device only if it must know what a macro gives. */
  static String join(Supplier<DeviceContext> device, Recipe recipe, SourceReader files) {
    String source = include(device, recipe, files);
    return complete(device, source, recipe.options().driverLine(), recipe.appendix());
  }

  static String complete(
      Supplier<DeviceContext> device, String source, String options, Appendix appendix) {
    WorkItems.check(device, options, source, appendix.all());
    appendix.check(device, options, source);
    return appendix.after(source);
  }

  private static String include(Supplier<DeviceContext> device, Recipe recipe, SourceReader files) {
    String options = recipe.options().driverLine();
    return Includes.join(
        recipe.root(),
        recipe.options(),
        files,
        (text, tokens) -> {
          try {
            return new Preprocessor(device.get(), options).expandAfter(text, tokens);
          } catch (BuildException e) {
            return ""; // The build meets the same fault, and reports it at the user's own line.
          }
        });
  }

  static Built source(
      DeviceContext device, String origin, String joined, String options, boolean timed) {
    return source(device, origin, joined, options, timed, KernelShape.of(device).group(device));
  }

  /** Builds again with a smaller group if a generated kernel cannot have this one. */
  private static Built source(
      DeviceContext device,
      String origin,
      String joined,
      String options,
      boolean timed,
      long group) {
    String text = KernelShape.define(device, group, joined);
    Doubles.checkSource(device, origin, text);
    int alignment = PointerAlignment.of(text, options);
    String given = device.has(Quirk.CHECKS_BOUNDS) ? Quotes.before(text) : text;
    byte[] bytes = given.getBytes(UTF_8);
    if (Warnings.needTrial(device, options)) {
      Code strict = new Code(Form.SOURCE, bytes, options, alignment);
      Warnings.trial(device, origin, helper -> build(helper, origin, strict, text, false));
    }
    Code code = new Code(Form.SOURCE, bytes, Warnings.asAsked(device, options), alignment);
    Executable executable = build(device, origin, code, text, timed);
    List<KernelInfo> kernels;
    try {
      kernels = executable.kernels();
    } catch (RuntimeException | Error e) {
      executable.close();
      throw e;
    }
    long allowed = KernelShape.allowed(kernels, group);
    if (allowed < group) {
      executable.close();
      return source(device, origin, joined, options, timed, allowed);
    }
    return Built.of(
        code,
        executable,
        () -> {
          List<Signature> signatures = Signatures.resolve(device, origin, text, options, kernels);
          Doubles.checkSignatures(device, origin, signatures);
          return new Dimensions(device, code, signatures).signatures();
        });
  }

  private static Built spirv(
      DeviceContext device, String origin, byte[] bytes, String options, boolean timed) {
    SpirvModule module = SpirvModule.read(origin, bytes);
    if (!device.extensions.contains("cl_khr_il_program")
        && !device.info.version().matches("OpenCL 2\\.[12].*")) {
      throw unbuildable(
          "%s is SPIR-V, but %s lacks cl_khr_il_program. Use the OpenCL C source.",
          origin, device.name());
    }
    if (module.usesDouble() && !Doubles.areSupported(device)) {
      throw new BuildException(Doubles.refusal(device, origin), "");
    }
    Code code = new Code(Form.SPIRV, module.code(), options, PointerAlignment.ANY);
    return precompiled(device, origin, code, module.signatures(), timed);
  }

  /** Builds code whose signatures are known, and checks that the driver finds those kernels. */
  static Built precompiled(
      DeviceContext device, String origin, Code code, List<Signature> known, boolean timed) {
    Doubles.checkSignatures(device, origin, known);
    Executable executable = build(device, origin, code, "", timed);
    return Built.of(
        code,
        executable,
        () ->
            executable.kernels().stream()
                .map(kernel -> Signatures.asTakenBy(device, find(origin, kernel, known)))
                .toList());
  }

  private static Signature find(String origin, KernelInfo kernel, List<Signature> known) {
    for (Signature signature : known) {
      if (signature.name().equals(TypeNames.unmangled(kernel.name()))
          && signature.parameters().size() == kernel.arguments().size()) {
        return signature;
      }
    }
    throw unbuildable(
        "The driver finds a kernel %s with %s in %s, which declares no such kernel.",
        kernel.name(), Checks.count(kernel.arguments().size(), "parameter"), origin);
  }

  static Executable build(
      DeviceContext device, String origin, Code code, String text, boolean timed) {
    try {
      TrialBuild.ifRisky(device, code);
      return Executable.build(device, code, timed);
    } catch (BuildException e) {
      List<Diagnostic> diagnostics = Appendix.inUsersTerms(BuildLog.parse(e.log(), text), text);
      // Mesa does not say which option it refuses, nor that it is an option.
      String options =
          diagnostics.isEmpty() && !e.log().contains(code.options())
              ? ", with the options " + code.options()
              : "";
      String headline =
          Doubles.explain(device, e.log())
              ? Doubles.refusal(device, origin)
              : "Cannot build " + origin + " for " + device.name() + options + ":";
      throw BuildLog.failure(headline, diagnostics, e.log());
    }
  }
}
