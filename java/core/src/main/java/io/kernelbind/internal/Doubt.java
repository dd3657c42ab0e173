package io.kernelbind.internal;

/** Why a parameter's type may not be the one that the kernel, or the driver, goes by. */
public enum Doubt {
  NONE,
  /** The type that it points to is only what a SPIR-V translator made of how it is used. */
  GUESSED,
  /** It is an image or a sampler, and the driver takes it for a buffer. */
  MISTAKEN
}
