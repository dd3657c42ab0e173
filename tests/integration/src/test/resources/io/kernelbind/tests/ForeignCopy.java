import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.Handles;
import io.kernelbind.Scope;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;

/** Calls a C function on borrowed handles. It needs JDK 22, so it is run from its source. */
public class ForeignCopy {
  public static void main(String[] arguments) throws Throwable {
    Device device = Device.best();
    try (Scope scope = device.scope()) {
      DeviceArray<int[]> from = scope.upload(new int[] {1, 2});
      DeviceArray<int[]> to = scope.allocate(int[].class, 2);
      var library = SymbolLookup.libraryLookup("libOpenCL.so.1", Arena.global());
      var l = JAVA_LONG;
      var signature = FunctionDescriptor.of(JAVA_INT, l, l, l, l, l, l, JAVA_INT, l, l);
      MethodHandle copy = Linker.nativeLinker().downcallHandle(library.findOrThrow("clEnqueueCopyBuffer"), signature);
      try (Handles cl = device.borrow(from, to)) {
        copy.invoke(cl.queue(), cl.memory(from), cl.memory(to), 0L, 0L, 8L, 0, 0L, 0L);
      }
      System.out.println(Arrays.toString(to.read()));
    }
  }
}
