package io.kernelbind.cli;

import io.kernelbind.Program;

/**
 * A file of kernels that the user named.
 *
 * @param resource its path from the root of the class path; its bare name if it lies under no root
 * @param program it, without the user's defines and options
 */
record KernelFile(String resource, boolean isResource, Place place, Program program) {
  static boolean isOne(String name) {
    return name.matches("(?s).*\\.(cl|ocl|kbm|spv)");
  }

  /** The folders of the resource, with a final slash unless there are none. */
  String folder() {
    return resource.substring(0, resource.lastIndexOf('/') + 1);
  }

  String name() {
    return resource.substring(folder().length());
  }

  String stem() {
    return name().replaceFirst("(?<=.)\\.[^.]*$", "");
  }
}
