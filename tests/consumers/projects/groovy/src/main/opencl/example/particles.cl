typedef struct {
  float2 position;
  float2 velocity;
} particle_t;

kernel void advance(global particle_t *particles, float seconds) {
  global particle_t *p = particles + get_global_id(0);
  p->position += p->velocity * seconds;
}
