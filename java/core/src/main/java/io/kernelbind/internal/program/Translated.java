package io.kernelbind.internal.program;

import io.kernelbind.internal.jni.Dialogue;
import io.kernelbind.internal.jni.Protocol.Form;
import io.kernelbind.internal.jni.Protocol.Quirk;
import io.kernelbind.internal.lifetime.DeviceContext;
import io.kernelbind.internal.source.BuildOptions;
import io.kernelbind.internal.source.SourceLocation;
import io.kernelbind.internal.translation.JavaKernel;
import io.kernelbind.internal.translation.JavaProgram;
import io.kernelbind.internal.translation.Variant;
import java.util.HashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A program in Java, with the recipe of the C that stands for it.
 *
 * @param recipe that of a program in C
 */
public record Translated(JavaProgram program, Recipe recipe) {
  public static final String FAST_MATH = "-cl-fast-relaxed-math";
  public static final String DEVICE_MATH = "-cl-mad-enable";

  /** Null unless the recipe is of a program in Java. */
  static @Nullable Translated of(DeviceContext device, Recipe recipe) {
    if (!(recipe.root() instanceof SourceLocation.Java root)) {
      return null;
    }
    String line = recipe.options().driverLine();
    boolean isFast = line.contains(FAST_MATH) || line.contains(DEVICE_MATH);
    var target =
        new Dialogue.Target(
            device.name(),
            Doubles.areSupported(device),
            device.info.subnormals(),
            device.info.exactDivision(),
            !device.has(Quirk.ROUGH_DOUBLES),
            device.extensions.contains("cl_khr_int64_base_atomics"),
            device.has(Quirk.DIES_OF_BYTE_VARIABLES),
            device.has(Quirk.DIES_OF_EARLY_EXITS),
            device.has(Quirk.LOSES_GLOBAL_IDS),
            device.has(Quirk.LOSES_SWAPPED_POINTERS),
            device.has(Quirk.MISPLACES_BARRIERS),
            device.has(Quirk.MISUSES_VECTORS),
            device.has(Quirk.SLOW_EXPONENTIALS),
            device.has(Quirk.LOSES_SIGNS),
            device.has(Quirk.DIVIDES_UNASKED),
            KernelShape.of(device) == KernelShape.GPU,
            isFast);
    JavaProgram program = JavaProgram.of(root.type(), target);
    BuildOptions options =
        isFast || !target.hasExactDivision()
            ? recipe.options()
            : recipe.options().parse("-cl-fp32-correctly-rounded-divide-sqrt");
    var text = new SourceLocation.Text(root.name(), program.text, null);
    return new Translated(program, new Recipe(Form.SOURCE, text, options, recipe.appendix()));
  }

  /** The recipe itself, unless it is of a program in Java. */
  static Recipe inC(DeviceContext device, Recipe recipe) {
    Translated translated = of(device, recipe);
    return translated == null ? recipe : translated.recipe;
  }

  /** Of its kernels' C and its options. */
  String digest(DeviceContext device) {
    return Compiler.fingerprint(
        device, new Recipe(Form.SOURCE, recipe.root(), recipe.options(), Appendix.NONE));
  }

  /** For a kernel's code for other classes. */
  public Recipe recipeOf(Variant variant) {
    var text =
        new SourceLocation.Text(
            recipe.root().name(), program.complete(variant.translation.text()), null);
    return new Recipe(Form.SOURCE, text, recipe.options(), Appendix.NONE);
  }

  /** Each kernel as Java declares it, in place of its C. Its second version is hidden. */
  List<Signature> declared(List<Signature> built) {
    var declared = new HashMap<String, Signature>();
    for (JavaKernel kernel : program.kernels) {
      Dialogue.Translation code = kernel.first.translation;
      int asked =
          code.dimensions() == 0 || !kernel.first.isComplete ? Dimensions.ALL : code.dimensions();
      declared.put(
          code.checked().name(),
          new Signature(kernel.method.getName(), kernel.parameters(), new Dimensions.Known(asked)));
      if (code.proven() != null) {
        declared.put(
            code.proven().name(), new Signature(Appendix.PREFIX + code.proven().name(), List.of()));
      }
    }
    return built.stream().map(it -> declared.getOrDefault(it.name(), it)).toList();
  }
}
