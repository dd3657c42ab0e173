package io.kernelbind.samples.service;

import io.kernelbind.Binding;
import io.kernelbind.Range;
import io.kernelbind.Source;

/** Prices a call on the average of twelve prices, an Asian option, by simulating 2,048 paths. */
@Source(
    """
    #include <kernelbind/random.h>

    // Each item follows one path and its mirror image.
    kernel void simulate(float spot, float strike, float years, float volatility, float rate,
                         global float *payoffs) {
      float draws[12];
      for (int i = 0; i < 3; i++) vstore4(kb_normal_float4(get_global_id(0), i), i, draws);
      float step = years / 12, drift = (rate - volatility * volatility / 2) * step;
      float2 growth = 0, sum = 0;
      for (int month = 0; month < 12; month++) {
        float shock = volatility * sqrt(step) * draws[month];
        growth += drift + (float2)(shock, -shock);
        sum += exp(growth);
      }
      float2 payoff = fmax(spot * sum / 12 - strike, 0);
      payoffs[get_global_id(0)] = exp(-rate * years) * (payoff.x + payoff.y) / 2;
    }

    kernel void fault(long far, global int *x) { x[far] = 1; }
    """)
interface Pricer extends Binding {
  Range PAIRS = Range.of(1024).local(64);

  float[] simulate(
      Range range, float spot, float strike, float years, float volatility, float rate);

  /** Writes far out of bounds, which only an isolated device survives. */
  int fault(Range range, long far);

  default double price(float spot, float strike, float years, float volatility, float rate) {
    float[] payoffs = simulate(PAIRS, spot, strike, years, volatility, rate);
    double sum = 0;
    for (float payoff : payoffs) {
      sum += payoff;
    }
    return sum / payoffs.length;
  }
}
