package com.aparapi.opencl;

import com.aparapi.ProfileInfo;
import java.util.ArrayList;
import java.util.List;

/**
 * An {@link OpenCL} that does nothing, to be extended by a Java version of an interface's kernels.
 *
 * @param <T> the interface that the subclass implements
 */
public class OpenCLAdapter<T> implements OpenCL<T> {
  /** For subclasses. */
  public OpenCLAdapter() {}

  @Override
  public T put(float[] array) {
    return Self.of(this);
  }

  @Override
  public T put(int[] array) {
    return Self.of(this);
  }

  @Override
  public T put(short[] array) {
    return Self.of(this);
  }

  @Override
  public T put(byte[] array) {
    return Self.of(this);
  }

  @Override
  public T put(char[] array) {
    return Self.of(this);
  }

  @Override
  public T put(boolean[] array) {
    return Self.of(this);
  }

  @Override
  public T put(double[] array) {
    return Self.of(this);
  }

  @Override
  public T get(float[] array) {
    return Self.of(this);
  }

  @Override
  public T get(int[] array) {
    return Self.of(this);
  }

  @Override
  public T get(short[] array) {
    return Self.of(this);
  }

  @Override
  public T get(byte[] array) {
    return Self.of(this);
  }

  @Override
  public T get(char[] array) {
    return Self.of(this);
  }

  @Override
  public T get(boolean[] array) {
    return Self.of(this);
  }

  @Override
  public T get(double[] array) {
    return Self.of(this);
  }

  @Override
  public T begin() {
    return Self.of(this);
  }

  @Override
  public T end() {
    return Self.of(this);
  }

  @Override
  public T dispose() {
    return Self.of(this);
  }

  @Override
  public List<ProfileInfo> getProfileInfo() {
    return new ArrayList<>();
  }
}
