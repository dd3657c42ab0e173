package com.aparapi.internal.kernel;

import io.kernelbind.DeviceMath;

/**
 * The maths that a {@link com.aparapi.Kernel} inherits. Each method is the function of its name in
 * {@link Math} or in OpenCL. Those of floats need no {@code double} on a device.
 */
public abstract class KernelMaths {
  KernelMaths() {}

  protected int abs(int x) {
    return Math.abs(x);
  }

  protected long abs(long x) {
    return Math.abs(x);
  }

  protected float abs(float x) {
    return Math.abs(x);
  }

  protected double abs(double x) {
    return Math.abs(x);
  }

  protected int min(int x, int y) {
    return Math.min(x, y);
  }

  protected long min(long x, long y) {
    return Math.min(x, y);
  }

  protected float min(float x, float y) {
    return Math.min(x, y);
  }

  protected double min(double x, double y) {
    return Math.min(x, y);
  }

  protected int max(int x, int y) {
    return Math.max(x, y);
  }

  protected long max(long x, long y) {
    return Math.max(x, y);
  }

  protected float max(float x, float y) {
    return Math.max(x, y);
  }

  protected double max(double x, double y) {
    return Math.max(x, y);
  }

  protected int popcount(int x) {
    return Integer.bitCount(x);
  }

  protected long popcount(long x) {
    return Long.bitCount(x);
  }

  protected int clz(int x) {
    return Integer.numberOfLeadingZeros(x);
  }

  protected long clz(long x) {
    return Long.numberOfLeadingZeros(x);
  }

  protected int round(float x) {
    return Math.round(x);
  }

  protected long round(double x) {
    return Math.round(x);
  }

  protected float ceil(float x) {
    return (float) Math.ceil(x);
  }

  protected double ceil(double x) {
    return Math.ceil(x);
  }

  protected float floor(float x) {
    return (float) Math.floor(x);
  }

  protected double floor(double x) {
    return Math.floor(x);
  }

  protected float rint(float x) {
    return (float) Math.rint(x);
  }

  protected double rint(double x) {
    return Math.rint(x);
  }

  protected float sqrt(float x) {
    return (float) Math.sqrt(x);
  }

  protected double sqrt(double x) {
    return Math.sqrt(x);
  }

  protected float exp(float x) {
    return (float) Math.exp(x);
  }

  protected double exp(double x) {
    return Math.exp(x);
  }

  protected float log(float x) {
    return (float) Math.log(x);
  }

  protected double log(double x) {
    return Math.log(x);
  }

  protected float sin(float x) {
    return (float) Math.sin(x);
  }

  protected double sin(double x) {
    return Math.sin(x);
  }

  protected float cos(float x) {
    return (float) Math.cos(x);
  }

  protected double cos(double x) {
    return Math.cos(x);
  }

  protected float tan(float x) {
    return (float) Math.tan(x);
  }

  protected double tan(double x) {
    return Math.tan(x);
  }

  protected float asin(float x) {
    return (float) Math.asin(x);
  }

  protected double asin(double x) {
    return Math.asin(x);
  }

  protected float acos(float x) {
    return (float) Math.acos(x);
  }

  protected double acos(double x) {
    return Math.acos(x);
  }

  protected float atan(float x) {
    return (float) Math.atan(x);
  }

  protected double atan(double x) {
    return Math.atan(x);
  }

  protected float pow(float x, float y) {
    return (float) Math.pow(x, y);
  }

  protected double pow(double x, double y) {
    return Math.pow(x, y);
  }

  protected float hypot(float x, float y) {
    return (float) Math.hypot(x, y);
  }

  protected double hypot(double x, double y) {
    return Math.hypot(x, y);
  }

  protected float atan2(float y, float x) {
    return (float) Math.atan2(y, x);
  }

  protected double atan2(double y, double x) {
    return Math.atan2(y, x);
  }

  protected float IEEEremainder(float x, float y) {
    return (float) Math.IEEEremainder(x, y);
  }

  protected double IEEEremainder(double x, double y) {
    return Math.IEEEremainder(x, y);
  }

  protected final float cbrt(float x) {
    return (float) Math.cbrt(x);
  }

  protected final double cbrt(double x) {
    return Math.cbrt(x);
  }

  protected final float expm1(float x) {
    return (float) Math.expm1(x);
  }

  protected final double expm1(double x) {
    return Math.expm1(x);
  }

  protected final float log10(float x) {
    return (float) Math.log10(x);
  }

  protected final double log10(double x) {
    return Math.log10(x);
  }

  protected final float log1p(float x) {
    return (float) Math.log1p(x);
  }

  protected final double log1p(double x) {
    return Math.log1p(x);
  }

  protected final float sinh(float x) {
    return (float) Math.sinh(x);
  }

  protected final double sinh(double x) {
    return Math.sinh(x);
  }

  protected final float cosh(float x) {
    return (float) Math.cosh(x);
  }

  protected final double cosh(double x) {
    return Math.cosh(x);
  }

  protected final float tanh(float x) {
    return (float) Math.tanh(x);
  }

  protected final double tanh(double x) {
    return Math.tanh(x);
  }

  protected float rsqrt(float x) {
    return (float) DeviceMath.rsqrt(x);
  }

  protected double rsqrt(double x) {
    return DeviceMath.rsqrt(x);
  }

  protected final float exp2(float x) {
    return (float) DeviceMath.exp2(x);
  }

  protected final double exp2(double x) {
    return DeviceMath.exp2(x);
  }

  protected final float exp10(float x) {
    return (float) DeviceMath.exp10(x);
  }

  protected final double exp10(double x) {
    return DeviceMath.exp10(x);
  }

  protected final float log2(float x) {
    return (float) DeviceMath.log2(x);
  }

  protected final double log2(double x) {
    return DeviceMath.log2(x);
  }

  protected final float sinpi(float x) {
    return (float) DeviceMath.sinpi(x);
  }

  protected final double sinpi(double x) {
    return DeviceMath.sinpi(x);
  }

  protected final float cospi(float x) {
    return (float) DeviceMath.cospi(x);
  }

  protected final double cospi(double x) {
    return DeviceMath.cospi(x);
  }

  protected final float tanpi(float x) {
    return (float) DeviceMath.tanpi(x);
  }

  protected final double tanpi(double x) {
    return DeviceMath.tanpi(x);
  }

  protected final float asinpi(float x) {
    return (float) DeviceMath.asinpi(x);
  }

  protected final double asinpi(double x) {
    return DeviceMath.asinpi(x);
  }

  protected final float acospi(float x) {
    return (float) DeviceMath.acospi(x);
  }

  protected final double acospi(double x) {
    return DeviceMath.acospi(x);
  }

  protected final float atanpi(float x) {
    return (float) DeviceMath.atanpi(x);
  }

  protected final double atanpi(double x) {
    return DeviceMath.atanpi(x);
  }

  protected final float atan2pi(float y, double x) {
    return (float) DeviceMath.atan2pi(y, (float) x);
  }

  protected final double atan2pi(double y, double x) {
    return DeviceMath.atan2pi(y, x);
  }

  protected float toRadians(float x) {
    return x * (float) (Math.PI / 180);
  }

  protected double toRadians(double x) {
    return Math.toRadians(x);
  }

  protected float toDegrees(float x) {
    return x * (float) (180 / Math.PI);
  }

  protected double toDegrees(double x) {
    return Math.toDegrees(x);
  }

  protected final float mad(float x, float y, float z) {
    return x * y + z;
  }

  protected float fma(float x, float y, float z) {
    return Math.fma(x, y, z);
  }

  protected final double mad(double x, double y, double z) {
    return x * y + z;
  }

  protected double fma(double x, double y, double z) {
    return Math.fma(x, y, z);
  }

  protected final float nextAfter(float x, float y) {
    return x < y ? Math.nextUp(x) : x > y ? Math.nextDown(x) : x == y ? y : Float.NaN;
  }

  protected final double nextAfter(double x, double y) {
    return Math.nextAfter(x, y);
  }
}
