package io.kernelbind.internal.program;

import io.kernelbind.internal.jni.Protocol.Form;
import io.kernelbind.internal.source.BuildOptions;
import io.kernelbind.internal.source.SourceLocation;

/** All that decides what is built. It keeps no class loader alive, so a cache may hold it. */
public record Recipe(Form form, SourceLocation root, BuildOptions options, Appendix appendix) {}
