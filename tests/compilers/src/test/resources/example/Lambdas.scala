package example.lambdas

import io.kernelbind.{Device, Parallel}

final case class Gain(factor: Int, offset: Int) {
  def of(x: Int): Int = factor * x + offset
}

object Lambdas {
  def square(i: Int): Long = i.toLong * i

  def main(arguments: Array[String]): Unit = {
    val parallel = Parallel.on(Device.best())
    val x = Array(0, 1, 2, 3)
    var gain = Gain(1, 0)
    gain = gain.copy(factor = 10)
    parallel.forEach(x.length, (i: Int) => x(i) = gain.of(x(i)))
    val plus: Int => Int = _ + 1
    parallel.forEach(2, 2, (u: Int, v: Int) => x(2 * v + u) = plus(x(2 * v + u)))
    val most = parallel.reduce[Int](x.length, 0, i => x(i), _ max _)
    println(s"${x.mkString("[", ", ", "]")} $most ${parallel.sumLong(4, square(_))}")
    println(parallel.profile())
    parallel.close()
  }

  def neverCalled(parallel: Parallel, x: Array[Long]): Unit =
    parallel.forEach(x.length, (i: Int) => x(i) = System.nanoTime())
}
