package io.kernelbind.internal.program;

/** Undoes what compilers add to the names that they report. */
final class TypeNames {
  private TypeNames() {}

  /** PoCL's macros put a prefix on any name that a built-in function has, such as "step". */
  static String unmangled(String name) {
    return name.startsWith("_cl_") ? name.substring("_cl_".length()) : name;
  }

  /** A reported type name without the qualifiers that some compilers leave in it. */
  static String unqualified(String typeName) {
    return typeName
        .replaceAll(
            "\\b(const|volatile|restrict|__(global|local|constant|private|(read|write)_\\w+))\\b",
            "")
        .replaceAll("\\s+(?=[*\\[])", "")
        .strip();
  }
}
