package io.kernelbind;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kernelbind.Code.Form;
import io.kernelbind.Program.Recipe;
import java.lang.ref.Reference;
import java.util.List;
import java.util.function.Supplier;

/** Builds programs. Thread-safe. */
final class Compiler {
  /** A built program, which the caller closes, and its signatures in the order of its kernels. */
  record Compiled(Executable executable, List<Signature> signatures) {}

  /** The same, with the code that the driver took. */
  record Built(Code code, Executable executable, List<Signature> signatures) {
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

  private record Key(Device device, Recipe recipe, boolean warnings) {}

  private record Known(SourceReader files, Code code, List<Signature> signatures) {}

  /** Holds no driver object: built programs are cached natively, by their code. */
  private static final BoundedCache<Key, Known> KNOWN = new BoundedCache<>(256, 32 << 20);

  private Compiler() {}

  /** Builds a program. While its files stay the same, so does the list of signatures. */
  static Compiled compile(Device device, Program program, boolean timed) {
    try {
      long start = System.nanoTime();
Key key = new Key(device, program.recipe(), Settings.flag("warnings"));
Known known = KNOWN.get(key);
Built built = known != null && known.files().isCurrent()
  ? new Built(known.code(), Executable.build(device, known.code(), timed), known.signatures())
  : compileAnew(key, timed);
String log = built.executable().buildLog();
if (log != null) {
  Telemetry.built(device, program.origin(), start, System.nanoTime());
  if (key.warnings()) {
    warn(program.origin(), built.code(), log);
  }
}
return new Compiled(built.executable(), built.signatures());
    } finally {
      Reference.reachabilityFence(program);
    }
  }

  private static void warn(String origin, Code code, String log) {
  String text = code.form() == Form.SOURCE ? new String(code.bytes(), UTF_8) : "";
  List<Diagnostic> warnings = BuildLog.parse(log, text);
  if (!warnings.isEmpty()) {
    String report = BuildLog.failure("The compiler warns of " + origin + ":", warnings, "").getMessage();
    System.getLogger("io.kernelbind").log(System.Logger.Level.WARNING, report);
  }
}

private static Built compileAnew(Key key, boolean timed) {
    Device device = key.device();
    Recipe recipe = key.recipe();
    String origin = recipe.root().name();
    String options = recipe.options().driverLine();
    SourceReader files =
        new SourceReader(recipe.form() == Form.SOURCE ? SourceText.MAX_SIZE : ModuleFile.MAX_SIZE);
    Built built =
        switch (recipe.form()) {
          case SOURCE -> source(device, origin, join(() -> device, recipe, files), options, timed);
          case BINARY -> Precompiler.load(device, origin, files.require(recipe.root()), timed);
          case SPIRV -> spirv(device, origin, files.require(recipe.root()), options, timed);
        };
    if (files.isCacheable()) {
      long weight = files.weight() + 2L * built.code().bytes().length;
      KNOWN.put(key, new Known(files, built.code(), built.signatures()), weight);
    }
    return built;
  }

  /** The whole text of a program. It takes a device only if a macro names a header. */
  static String join(Supplier<Device> device, Recipe recipe, SourceReader files) {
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

  static Built source(Device device, String origin, String text, String options, boolean timed) {
    Doubles.checkSource(device, origin, text);
    int alignment = PointerAlignment.of(text, options);
String flags = Settings.flag("warnings") ? options : BuildOptions.quiet(options);
String given = device.platform().equals("Oclgrind") ? Quotes.before(text) : text;
Code code = new Code(Form.SOURCE, given.getBytes(UTF_8), flags, alignment);
    Executable executable = build(device, origin, code, text, timed);
    return Built.of(
        code,
        executable,
        () -> {
          List<Signature> signatures =
              Signatures.resolve(device, origin, text, options, executable.kernels());
          Doubles.checkSignatures(device, origin, signatures);
          return signatures;
        });
  }

  private static Built spirv(
      Device device, String origin, byte[] bytes, String options, boolean timed) {
    SpirvModule module = SpirvModule.read(origin, bytes);
    if (!device.extensions().contains("cl_khr_il_program")
        && !device.version().matches("OpenCL 2\\.[12].*")) {
      throw new BuildException(
          "%s is SPIR-V, but %s lacks cl_khr_il_program. Use the OpenCL C source."
              .formatted(origin, device.name()),
          "");
    }
    if (module.usesDouble() && !Doubles.areSupported(device)) {
      throw new BuildException(Doubles.refusal(device, origin), "");
    }
    Code code = new Code(Form.SPIRV, module.code(), options, PointerAlignment.ANY);
    return precompiled(device, origin, code, module.signatures(), timed);
  }

  /** Builds code whose signatures are known, and checks that the driver finds those kernels. */
  static Built precompiled(
      Device device, String origin, Code code, List<Signature> known, boolean timed) {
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

  private static Signature find(String origin, RawKernel kernel, List<Signature> known) {
    for (Signature signature : known) {
      if (signature.name().equals(TypeNames.unmangled(kernel.name()))
          && signature.parameters().size() == kernel.arguments().size()) {
        return signature;
      }
    }
    throw new BuildException(
        "The driver finds a kernel %s with %s parameters in %s, which declares no such kernel."
            .formatted(kernel.name(), kernel.arguments().size(), origin),
        "");
  }

  private static Executable build(
      Device device, String origin, Code code, String text, boolean timed) {
    try {
      return Executable.build(device, code, timed);
    } catch (BuildException e) {
      String headline =
          Doubles.explain(device, e.log())
              ? Doubles.refusal(device, origin)
              : "Cannot build " + origin + " for " + device.name() + ":";
      throw BuildLog.failure(headline, BuildLog.parse(e.log(), text), e.log());
    }
  }
}
