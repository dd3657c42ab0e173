import io.kernelbind.*
record Gain(int factor, int offset) { int of(int x) { return factor * x + offset; } }
long square(int i) { return (long) i * i; }
var parallel = Parallel.on(Device.best())
int[] x = {0, 1, 2, 3}
var gain = new Gain(10, 1)
parallel.forEach(x.length, i -> x[i] = gain.of(x[i]))
System.out.println(Arrays.toString(x) + " " + parallel.sumLong(4, i -> square(i)))

// JShell redefines the class in place, and the next call must see that.
long square(int i) { return (long) i * i * i; }
System.out.println("cubes " + parallel.sumLong(4, i -> square(i)))
java.util.function.IntToLongFunction kept = i -> square(i)
System.out.println("before " + parallel.sumLong(4, kept))
long square(int i) { return -i; }
System.out.println("after " + parallel.sumLong(4, kept))
parallel.close()
/exit
