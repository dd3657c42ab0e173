// The Rayleigh integral: at each point, the sum of a spherical wave from every patch of a surface.
// The pressure is relative to that of a plane wave whose source moves as fast as the surface does.
kernel void pressure(float wavenumber, int patches, global const float* patchX,
                     global const float* patchY, global const float* patchZ,
                     global const float* area, int points, global const float* x,
                     global const float* y, global const float* z, global float* real,
                     global float* imaginary) {
  int point = get_global_id(0);
  if (point >= points) return;
  float cosines = 0, sines = 0;
  for (int i = 0; i < patches; i++) {
    float dx = x[point] - patchX[i], dy = y[point] - patchY[i], dz = z[point] - patchZ[i];
    float r = sqrt(dx * dx + dy * dy + dz * dz);
    cosines += area[i] / r * cos(wavenumber * r);
    sines += area[i] / r * sin(wavenumber * r);
  }
  // The factor before the integral is ik / 2 pi, and the wave is exp(-ikr) / r.
  real[point] = wavenumber / (2 * M_PI_F) * sines;
  imaginary[point] = wavenumber / (2 * M_PI_F) * cosines;
}
