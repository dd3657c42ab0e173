typedef struct { float x, y; } Point;
typedef struct { Point at; float3 colour; int hits[2]; } Body;

kernel void move(global Body *bodies, Point by) {
  global Body *body = bodies + get_global_id(0);
  body->at.x += by.x;
  body->at.y += by.y;
  body->colour = body->colour.zyx;
  body->hits[1]++;
}
