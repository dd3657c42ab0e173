package example

import io.kernelbind.*

@JvmRecord data class Point(val x: Float, val y: Float)

data class Plain(val x: Float, val y: Float)

@Source("kernel void fill(uint value, local int* spare, global uint* out) { out[get_global_id(0)] = value / 2; }")
interface Maths : Binding {
  fun fill(range: Range, value: UInt, spare: Local, out: DeviceArray<IntArray>)

  @Reduce("p -> p.x * p.y") fun area(points: Array<Point>): Float
}

interface Wrong : Binding {
  @Reduce("x -> x") suspend fun sum(x: IntArray): Int

  @Reduce("p -> p.x") fun left(points: Array<Plain>): Float
}

fun main() {
  val size: Int = 2
  Device.best().scope().use { scope ->
    val maths = scope.bind(Maths::class.java)
    val out = scope.allocate(IntArray::class.java, size)
    maths.fill(Range.of(size).local(size), UInt.MAX_VALUE, Local.elements(size), out)
    println("${out.read().toList()} ${maths.area(arrayOf(Point(2f, 3f)))}")
    println(runCatching { scope.bind(Wrong::class.java) }.exceptionOrNull()?.message)
  }
}
