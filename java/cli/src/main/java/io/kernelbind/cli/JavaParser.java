package io.kernelbind.cli;

import com.sun.source.tree.AnnotationTree;
import com.sun.source.tree.AssignmentTree;
import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.SourcePositions;
import com.sun.source.util.TreeScanner;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;
import org.jspecify.annotations.Nullable;

/** Asks javac's parser where an interface and its methods stand. */
final class JavaParser {
  private JavaParser() {}

  static boolean isAvailable() {
    return ModuleLayer.boot().findModule("jdk.compiler").isPresent();
  }

  static Optional<Declaration> find(Path file, String text, Class<?> type) throws IOException {
    return Parsed.of(file, text).find(type);
  }

  /** Apart from the outer class, which must load where there is no compiler. */
  private record Parsed(
      Path file, String text, CompilationUnitTree unit, SourcePositions positions) {
    static Parsed of(Path file, String text) throws IOException {
      JavaFileObject source =
          new SimpleJavaFileObject(file.toUri(), JavaFileObject.Kind.SOURCE) {
            @Override
            public CharSequence getCharContent(boolean ignoreEncodingErrors) {
              return text;
            }
          };
      JavacTask task =
          (JavacTask)
              ToolProvider.getSystemJavaCompiler()
                  .getTask(Writer.nullWriter(), null, null, null, null, List.of(source));
      CompilationUnitTree unit = task.parse().iterator().next();
      return new Parsed(file, text, unit, Trees.instance(task).getSourcePositions());
    }

    Optional<Declaration> find(Class<?> type) {
      Map<String, ClassTree> types = new HashMap<>();
      new TreeScanner<@Nullable Void, String>() {
        @Override
        public @Nullable Void visitClass(ClassTree tree, String outer) {
          String name = dotted(outer + "." + tree.getSimpleName());
          types.putIfAbsent(name, tree);
          return super.visitClass(tree, name);
        }
      }.scan(unit, Objects.toString(unit.getPackageName(), ""));
      return Optional.ofNullable(types.get(dotted(type.getName()))).map(this::declaration);
    }

    /** Drops the numbers that the compiler gives to local and anonymous classes. */
    private static String dotted(String name) {
      return name.replaceAll("(\\.|\\$\\d*)+", ".").replaceAll("^\\.|\\.$", "");
    }

    private Declaration declaration(ClassTree type) {
      List<Declaration.Member> methods = new ArrayList<>();
      for (Tree member : type.getMembers()) {
        if (member instanceof MethodTree method && method.getReturnType() != null) {
          methods.add(
              new Declaration.Member(
                  method.getName().toString(),
                  method.getParameters().stream().map(p -> p.getType().toString()).toList(),
                  // The method itself starts at its annotations, which may stand above it.
                  line(method.getReturnType())));
        }
      }
      Place place = new Place(file.toString(), line(sourceOf(type)));
      return new Declaration(place, text.lines().toList(), methods);
    }

    private static Tree sourceOf(ClassTree type) {
      for (AnnotationTree annotation : type.getModifiers().getAnnotations()) {
        if (annotation.getAnnotationType().toString().matches("(.*\\.)?Source")) {
          for (ExpressionTree argument : annotation.getArguments()) {
            if (!(argument instanceof AssignmentTree assignment)) {
              return argument;
            }
            if (assignment.getVariable().toString().matches("value|resource|java")) {
              return assignment.getExpression();
            }
          }
        }
      }
      return type;
    }

    private int line(Tree tree) {
      return (int) unit.getLineMap().getLineNumber(positions.getStartPosition(unit, tree));
    }
  }
}
