package example

import io.kernelbind.KernelMethod
import scala.annotation.tailrec

case class Vec(x: Float, y: Float = 1f) {
  def +(other: Vec): Vec = Vec(x + other.x, y + other.y)
  def *(factor: Float): Vec = Vec(x * factor, y * factor)
  def length: Float = math.sqrt((x * x + y * y).toDouble).toFloat
}

object Vec {
  val Zero: Vec = Vec(0f, 0f)
  def along(x: Int): Vec = Vec(x.toFloat)
}

sealed trait Shape {
  def sides: Int = 0
}
final case class Circle(radius: Float) extends Shape
final case class Box(width: Float, height: Float) extends Shape {
  override def sides: Int = 4
}
case object Empty extends Shape

final class Meters(val value: Int) extends AnyVal {
  def +(other: Meters): Meters = new Meters(value + other.value)
}

object Idioms {
  private val primes = Array(2, 3, 5, 7, 11, 13)

  @KernelMethod
  def run(which: Int, x: Int, out: Array[Long]): Unit =
    out(0) = which match {
      case 0 => loops(x)
      case 1 => ranges(x)
      case 2 => caseClasses(x)
      case 3 => java.lang.Float.floatToIntBits(area(shape(x))).toLong + shape(x).sides
      case 4 => closures(x)
      case 5 => contracts(x).toLong
      case 6 => options(x).toLong
      case 7 => arrays(x)
      case 8 => gcd(x, 360).toLong + (new Meters(x) + new Meters(2)).value
      case 9 => tuples(x)
      case 10 => guards(x)
      case 11 => collections(x)
      case _ => Long.MinValue
    }

  private def loops(x: Int): Long = {
    var sum = 0L
    var i = x & 15
    while (i > 0) {
      sum = sum * 3 + (i max 4) + x.abs
      i -= 1
    }
    sum
  }

  private def ranges(x: Int): Long = {
    var sum = 0L
    val n = x & 15
    for (i <- 0 until n) sum += i
    for (i <- n to 1 by -2; j <- 0 to 2) sum = sum * 2 - i * j
    for (i <- 0 until 9 by (x & 3)) sum += i
    sum
  }

  private def guards(x: Int): Long = {
    var sum = 0L
    for (i <- 1 to (x & 15) if i % 3 != 0) sum += i
    sum
  }

  private def caseClasses(x: Int): Long = {
    val sum = Vec.Zero + Vec.along(x) * 0.5f
    val Vec(a, b) = sum.copy(y = sum.length)
    a.toLong + b.toLong + (if (sum == Vec(1f, 0.5f)) 1000 else 0)
  }

  private def shape(x: Int): Shape = Math.floorMod(x, 3) match {
    case 0 => Circle(x / 2f)
    case 1 => Box(x.toFloat, 3f)
    case _ => Empty
  }

  private def area(shape: Shape): Float = shape match {
    case Circle(radius) if radius > 10 => 300f
    case Circle(radius) => 3.14f * radius * radius
    case Box(1f, _) => -1f
    case box: Box => box.width * box.height
    case Empty => 0f
  }

  private def times(n: Int)(action: => Unit): Unit = {
    var i = 0
    while (i < n) { action; i += 1 }
  }

  private def twice[A](value: A)(step: A => A): A = step(step(value))

  private def closures(x: Int): Long = {
    var total = 1L
    def add(term: Int): Unit = total += term
    times(x & 7) { total *= 3; add(x) }
    val scale: Long => Long = if (x > 5) _ * x else _ / x
    twice(total)(scale)
  }

  private def contracts(x: Int): Int = {
    require(x != 1)
    require(x >= -2, s"x is $x, and must be at least -2")
    assert(x != 3)
    assert(x != 4, "four")
    if (x == 5) throw new IllegalStateException("five")
    if (x == 7) ???
    (x & 7) match {
      case 0 | 2 => x
      case 7 => -x
    }
  }

  private def half(x: Int): Option[Int] = if (x % 2 == 0) Some(x / 2) else None

  private def options(x: Int): Int = {
    val quarter = half(x).flatMap(half).map(_ + 1).getOrElse(-1)
    half(x) match {
      case Some(value) => value + quarter
      case None if x > 50 => half(x).get
      case None => quarter
    }
  }

  private def arrays(x: Int): Long = {
    val squares = new Array[Int](4)
    for (i <- squares.indices) squares(i) = (i + x) * i
    var sum = 0L
    for (prime <- primes) sum += prime * squares(prime & 3)
    sum + primes(x % 8)
  }

  private def tuples(x: Int): Long = {
    val (low, high) = if (x < 9) (x, 9L) else (9, x.toLong)
    (low % 2, high > 50) match {
      case (0, _) => high - low
      case (_, true) => high
      case _ => low.toLong
    }
  }

  private def collections(x: Int): Long = {
    val range = 0 until (x & 7)
    val same = if (Some(x) == Some(3) || (x, 1L) == (4L, 1)) 1000 else 0
    val folded = range.foldLeft(1L)(_ * 3 + _) + range.sum
    val along = Array.tabulate(4)(i => Vec.along(i * x)).apply(x & 3).x.toLong
    along + folded + Array.fill(4)(x).sum + primes.map(_ * x).max + primes.indexOf(x) + same
  }

  @tailrec
  private def gcd(a: Int, b: Int): Int = if (b == 0) a else gcd(b, a % b)
}
