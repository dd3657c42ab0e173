package example.lambdas

import io.kernelbind.Device
import io.kernelbind.Parallel

data class Gain(val factor: Int, val offset: Int) {
    fun of(x: Int) = factor * x + offset
}

fun square(i: Int) = i.toLong() * i

fun main() {
    Parallel.on(Device.best()).use { parallel ->
        val x = IntArray(4) { it }
        var gain = Gain(1, 0)
        gain = gain.copy(factor = 10)
        parallel.forEach(x.size) { i -> x[i] = gain.of(x[i]) }
        val plus: (Int) -> Int = { it + 1 }
        parallel.forEach(2, 2) { u, v -> x[2 * v + u] = plus(x[2 * v + u]) }
        val most = parallel.reduce(x.size, 0, { x[it] }, ::maxOf)
        println("${x.toList()} $most ${parallel.sumLong(4, ::square)}")
        println(parallel.profile())
    }
}

fun neverCalled(parallel: Parallel, x: LongArray) {
    parallel.forEach(x.size) { i -> x[i] = System.nanoTime() }
}

fun norThese(parallel: Parallel, x: IntArray) {
    parallel.forEach(x.size) { i -> x[i] = (0..i).map { it * it }.last() }
    parallel.forEach(x.size) { i -> x[i] = if (i in setOf(1, 2, 3)) 1 else 0 }
}
