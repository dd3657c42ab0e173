package io.kernelbind.samples.basics;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.Range;
import io.kernelbind.Source;

/** Passes records for vectors and structs. The layout is checked against the device's. */
public class Records {
  record Float2(float x, float y) {}

  record Ball(Float2 position, Float2 velocity) {}

  @Source(
      """
      typedef struct { float2 position, velocity; } Ball;

      kernel void fall(global Ball* balls, float2 gravity) {
        global Ball* ball = &balls[get_global_id(0)];
        ball->velocity += gravity;
        ball->position += ball->velocity;
      }
      """)
  interface Physics extends Binding {
    void fall(Range range, Ball[] balls, Float2 gravity);
  }

  public static void main(String[] args) {
    Ball[] balls = {new Ball(new Float2(0, 100), new Float2(3, 0))};
    try (Physics physics = Device.best().bind(Physics.class)) {
      physics.fall(Range.of(balls.length), balls, new Float2(0, -10));
    }
    System.out.println(balls[0].position());
  }
}
