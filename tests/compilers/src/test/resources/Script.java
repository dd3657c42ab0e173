import io.kernelbind.*;
import java.util.Arrays;
import java.util.function.DoubleUnaryOperator;

public class Script {
  sealed interface Shape {
    double area();
  }

  record Square(double side) implements Shape {
    public double area() {
      return side * side;
    }
  }

  record Box(double width, double height) implements Shape {
    public double area() {
      return width * height;
    }
  }

  @Source(java = Script.class)
  interface Areas extends Binding {
    void areas(Range range, Shape[] shapes, DoubleUnaryOperator then, double[] areas);
  }

  @KernelMethod
  static void areas(Shape[] shapes, DoubleUnaryOperator then, double[] areas) {
    int i = Item.globalId(0);
    areas[i] = then.applyAsDouble(shapes[i].area());
  }

  public static void main(String[] arguments) {
    Shape[] shapes = {new Box(0.5, 3), new Box(1, 2), new Square(3)};
    double[] areas = new double[3];
    double limit = 6;
    DoubleUnaryOperator then = area -> 2 * Math.min(area, limit);
    try (Parallel parallel = Parallel.on(Device.best())) {
      System.out.println("Total " + parallel.sum(3, i -> then.applyAsDouble(shapes[i].area())));
    }
    try (Areas kernels = Device.best().bind(Areas.class)) {
      kernels.areas(Range.of(3), shapes, then, areas);
      System.out.println(Arrays.toString(areas));
      kernels.areas(Range.of(4), shapes, then, areas);
    } catch (ArrayIndexOutOfBoundsException e) {
      e.printStackTrace();
    }
  }
}
