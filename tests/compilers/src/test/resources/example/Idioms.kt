package example

import io.kernelbind.KernelMethod
import kotlin.math.abs
import kotlin.math.max
import kotlin.math.roundToInt
import kotlin.math.sqrt

private val PRIMES = intArrayOf(2, 3, 5, 7, 11, 13)

@KernelMethod
fun run(which: Int, x: Int, out: LongArray) {
    out[0] = when (which) {
        0 -> ranges(x)
        1 -> branches(x).toLong()
        2 -> dataClasses(x)
        3 -> area(shape(x)).toRawBits().toLong()
        4 -> closures(x)
        5 -> contracts(x).toLong()
        6 -> nulls(x).toLong()
        7 -> arrays(x)
        8 -> unsigned(x)
        9 -> Physics.fall(x.toFloat()).roundToInt() + Vec.ZERO.x.toLong()
        10 -> gcd(x, 360).toLong() + (Meters(x) + Meters(2)).value
        11 -> steps(x)
        else -> Long.MIN_VALUE
    }
}

private fun ranges(x: Int): Long {
    var sum = 0L
    val n = x and 15
    for (i in 0 until n) sum += i
    for (i in n downTo 1) sum = sum * 2 - i
    outer@ for (i in 1..n step 3) {
        for (j in 0..<4) {
            if (j == i) continue@outer
            if (i * j > 20) break@outer
            sum += i * j
        }
    }
    repeat(3) { sum += it }
    return if (x in 5..99) sum else -sum + x.coerceIn(-5, 5)
}

private fun steps(x: Int): Long {
    var sum = 0L
    val range = 1..(x and 31)
    for (i in range step (x and 3)) sum += i
    range.forEach { sum += it * it }
    return sum + range.sumOf { it * 2 }
}

enum class Suit(val rank: Int) { CLUBS(1), DIAMONDS(2), HEARTS(3), SPADES(4) }

private fun branches(x: Int): Int {
    val suit = Suit.entries[x and 3]
    val colour = when (suit) {
        Suit.CLUBS, Suit.SPADES -> 0
        Suit.DIAMONDS, Suit.HEARTS -> suit.rank
    }
    return colour + when {
        x < 0 -> abs(x % 10)
        x in setOfBits() -> 100
        else -> when (x) { 42, 99 -> 7; in 200..2000 -> 8; else -> 9 }
    }
}

private fun setOfBits() = 1..7

data class Vec(val x: Float, val y: Float = 1f) {
    operator fun plus(other: Vec) = Vec(x + other.x, y + other.y)

    operator fun times(factor: Float) = Vec(x * factor, y * factor)

    val length get() = sqrt(x * x + y * y)

    companion object {
        val ZERO = Vec(0f, 0f)

        fun along(x: Int) = Vec(x.toFloat())
    }
}

private fun dataClasses(x: Int): Long {
    var sum = Vec.ZERO
    for (i in 0..(x and 3)) sum += Vec.along(x) * 0.5f
    val (a, b) = sum.copy(y = sum.length)
    val (low, high) = x to b
    return a.toLong() + high.toRawBits() + low + (if (sum == Vec(1f, 1f)) 1 else 0) + sum.hashCode()
}

sealed interface Shape
data class Circle(val radius: Float) : Shape
class Box(val width: Float, val height: Float) : Shape
data object Nothing : Shape

private fun shape(x: Int): Shape = when (x.mod(3)) {
    0 -> Circle(x / 2f)
    1 -> Box(x.toFloat(), 3f)
    else -> Nothing
}

private fun area(shape: Shape) = when (shape) {
    is Circle -> 3.14f * shape.radius * shape.radius
    is Box -> with(shape) { width * height }
    Nothing -> 0f
}

private fun times(n: Int, action: (Int) -> Unit) {
    for (i in 0 until n) action(i)
}

private fun closures(x: Int): Long {
    var total = 0L
    var last = 0f
    fun add(term: Int) { total += term }
    times(x and 7) { total = total * 3 + it; last = it / 2f }
    times(2, ::add)
    val scale: (Long) -> Long = if (x > 5) { it -> it * x } else { it -> it / x }
    return scale(total) + last.toLong()
}

private fun contracts(x: Int): Int {
    require(x != 1)
    require(x >= -2) { "x is $x, and must be at least -2" }
    check(x != 3) { "three" }
    assert(x != 4) { "four" }
    if (x == 5) error("five")
    if (x == 7) TODO()
    return x
}

private fun half(x: Int): Int? = if (x % 2 == 0) x / 2 else null

private fun nulls(x: Int): Int {
    val quarter = half(x)?.let { half(it) } ?: -1
    val box = shape(x) as? Box
    return quarter + (box?.width?.toInt() ?: 0) + if (x > 50) half(x)!! else x.takeIf { it > 3 } ?: 0
}

private fun arrays(x: Int): Long {
    val squares = IntArray(4) { (it + x) * it }
    var sum = 0L
    for ((index, prime) in PRIMES.withIndex()) sum += prime * squares[index % 4]
    for (index in squares.indices) squares[index] = max(squares[index], 2)
    return sum + squares.sum() + squares.fold(1) { a, b -> a xor b } + PRIMES.count { it > x } + PRIMES[x % 8]
}

private fun unsigned(x: Int): Long {
    val bits = x.toUInt()
    return (bits / 7u + (bits shr 3)).toLong() + (if (bits > 100u) 1 else 0) + x.countOneBits() + x.rotateLeft(5)
}

object Physics {
    const val G = 9.8f
    private val drag = floatArrayOf(1f, 0.5f)

    fun fall(seconds: Float, air: Int = 1) = G * seconds * seconds / 2 * drag[air]
}

@JvmInline
value class Meters(val value: Int) {
    operator fun plus(other: Meters) = Meters(value + other.value)
}

private tailrec fun gcd(a: Int, b: Int): Int = if (b == 0) a else gcd(b, a % b)

object Single {
    private val offset = PRIMES.sum()

    @JvmStatic
    @KernelMethod
    fun run(which: Int, x: Int, out: LongArray) {
        out[0] = if (which == 0) offset.toLong() / x else Long.MIN_VALUE
    }
}

class Accompanied {
    companion object {
        @JvmStatic
        @KernelMethod
        fun run(which: Int, x: Int, out: LongArray) {
            out[0] = if (which == 0) PRIMES[x].toLong() else Long.MIN_VALUE
        }
    }
}

private inline fun timed(action: () -> Unit): Long {
    action()
    return System.nanoTime()
}

object Refused {
    @JvmStatic
    @KernelMethod
    fun run(out: LongArray) {
        out[0] = timed { out[1] = 1 }
    }
}
