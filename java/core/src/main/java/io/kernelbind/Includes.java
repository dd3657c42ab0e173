package io.kernelbind;

import static java.util.stream.Collectors.joining;

import io.kernelbind.Lexer.Token;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Joins a program's defines, source and headers into one text. So headers may lie in jars, no file
 * is written, and a cache that compares the text misses no change.
 *
 * <p>Conditions are left to the driver. A header is pasted wherever it may be needed, and one that
 * is missing becomes an #error, which counts only if the compiler reaches it.
 */
final class Includes {
  static final int MAX_DEPTH = 200;

  /** How many times a header without a guard may be inside itself. */
  static final int MAX_REENTRY = 2;

  /** Each of these costs a run of the compiler. */
  static final int MAX_MACRO_NAMED = 100;

  private static final String HEADER = "\"[^\"]+\"|<[^>]+>";
  private static final Pattern NAMED = Pattern.compile(HEADER);
  private static final Pattern HAS_INCLUDE =
      Pattern.compile("\\b__has_include\\s*\\(\\s*(" + HEADER + ")\\s*\\)");

  /** Expands macros. */
  interface Expander {
    /** What {@code tokens} become at the end of {@code text}; empty if that point is skipped. */
    String expand(String text, String tokens);
  }

  /** One arm of a conditional, with the guarded headers that are certain to be in if it is. */
  private record Branch(boolean dead, Set<String> included) {
    Branch(boolean dead) {
      this(dead, new HashSet<>());
    }
  }

  private final HeaderSearch search;
  private final Expander expander;
  private final StringBuilder out = new StringBuilder();
  private final List<String> openFiles = new ArrayList<>();
  private final Deque<Branch> branches = new ArrayDeque<>(List.of(new Branch(false)));
  private final Map<String, String> onceMacros = new HashMap<>();

  /** The file that defines each macro; empty if several do, or if one undefines it. */
  private final Map<String, String> definers = new HashMap<>();

  private int macroNamed;

  private Includes(HeaderSearch search, Expander expander) {
    this.search = search;
    this.expander = expander;
  }

  static String join(Program.Recipe recipe, SourceReader reader, Expander expander) {
    SourceLocation root = recipe.root();
    String text;
    if (root instanceof SourceLocation.Text inline) {
      if (inline.text().length() > SourceText.MAX_SIZE) {
        throw tooLarge(root);
      }
      text = SourceText.clean(inline.text());
    } else {
      text = SourceText.decode(root.name(), reader.require(root));
    }
    Includes includes =
        new Includes(new HeaderSearch(root, recipe.options().folders(), reader), expander);
    includes.define(recipe.options().defines());
    includes.paste(SourceFile.scan(root, text), root);
    return includes.out.toString();
  }

  private void define(List<BuildOptions.Define> defines) {
    if (!defines.isEmpty()) {
      out.append(LineMap.directive("<defines>", 1));
    }
    for (BuildOptions.Define define : defines) {
      out.append("#define ").append(define.name()).append(define.parameters());
      out.append(' ').append(define.text()).append('\n');
      definers.put(define.name(), "");
    }
  }

  private void paste(SourceFile file, SourceLocation root) {
    String name = file.location().name();
    boolean guarded = isGuarded(file);
    boolean once = file.directives().stream().anyMatch(SourceFile::isPragmaOnce);
    if (once) {
      onceMacros.putIfAbsent(file.identity(), "kernelbind_once_" + onceMacros.size());
      out.append("#ifndef ").append(onceMacros.get(file.identity())).append('\n');
    }
    openFiles.add(file.identity());
    out.append(LineMap.directive(name, 1));
    int copied = 0;
    boolean shifted = false;
    for (int i = 0; i < file.directives().size(); i++) {
      Token directive = file.directives().get(i);
      // A guard is no condition: whichever way it goes, what it encloses is in afterwards.
      if (!guarded || (i != 0 && i != file.directives().size() - 1)) {
        track(file, directive);
      }
      boolean replaced = isReplaced(directive);
      // The compiler ignores a #line in an arm that it skips, so each later arm needs its own.
      if (replaced || (shifted && (directive.branches() || directive.is("endif")))) {
        out.append(file.text(), copied, replaced ? directive.start() : directive.end());
        copied = Math.min(directive.end() + 1, file.text().length());
        if (replaced) {
          replace(file, directive, root);
        }
        out.append('\n').append(LineMap.directive(name, directive.endLine() + 1));
        shifted = true;
      }
    }
    out.append(file.text(), copied, file.text().length());
    if (file.text().stripTrailing().endsWith("\\")) {
      out.append('\n');
    }
    openFiles.remove(openFiles.size() - 1);
    if (once) {
      out.append("#endif\n");
    }
    if (out.length() > SourceText.MAX_SIZE) {
      throw tooLarge(root);
    }
  }

  private boolean isGuarded(SourceFile file) {
    String guard = file.guard();
    return guard != null && file.identity().equals(definers.getOrDefault(guard, file.identity()));
  }

  private void track(SourceFile file, Token directive) {
    if (directive.branches() || directive.is("endif")) {
      branches.pop();
    }
    if (directive.opens() || directive.branches()) {
      boolean never = directive.keyword().endsWith("if") && directive.operand().equals("0");
      branches.push(new Branch(never || branches.element().dead()));
    } else if (directive.is("define")) {
      definers.merge(directive.macro(), file.identity(), (a, b) -> a.equals(b) ? a : "");
      if (directive.macro().equals(file.guard())) {
        branches.element().included().add(file.identity());
      }
    } else if (directive.is("undef")) {
      definers.put(directive.macro(), "");
    } else if (SourceFile.isPragmaOnce(directive)) {
      branches.element().included().add(onceMacros.getOrDefault(file.identity(), ""));
    }
  }

  private static boolean isReplaced(Token directive) {
    return directive.is("include")
        || SourceFile.isPragmaOnce(directive)
        || ((directive.is("if") || directive.is("elif"))
            && HAS_INCLUDE.matcher(directive.text()).find());
  }

  private void replace(SourceFile file, Token directive, SourceLocation root) {
    if (SourceFile.isPragmaOnce(directive)) {
      out.append("#define ").append(onceMacros.get(file.identity()));
    } else if (!directive.is("include")) {
      out.append('#')
          .append(
              HAS_INCLUDE
                  .matcher(directive.text())
                  .replaceAll(
                      test -> search.find(file.location(), test.group(1)) == null ? "0" : "1"));
    } else if (!branches.element().dead()) {
      out.append(LineMap.original(directive.text()));
      include(file, directive, root);
    }
  }

  private void include(SourceFile file, Token directive, SourceLocation root) {
    String operand = directive.operand();
    if (!operand.isEmpty() && Lexer.isWordPart(operand.charAt(0))) {
      if (++macroNamed > MAX_MACRO_NAMED) {
        throw file.refuse(
            directive.line(), "more than " + MAX_MACRO_NAMED + " headers are named by macros");
      }
      operand = expander.expand(out.toString(), operand).strip();
    }
    Matcher named = NAMED.matcher(operand);
    if (!named.lookingAt()) {
      error(file, directive, "#include expects \"name\" or <name>, or a macro that gives one");
      return;
    }
    SourceFile header = search.find(file.location(), named.group());
    if (header == null) {
      String places =
          search.places(file.location(), named.group()).stream()
              .map(SourceLocation::name)
              .collect(joining(", "));
      error(file, directive, "cannot find the header " + named.group() + "; tried " + places);
    } else if (isCertainlyIn(header)) {
      return;
    } else if (Collections.frequency(openFiles, header.identity()) > MAX_REENTRY) {
      error(file, directive, named.group() + " keeps including itself; give it an include guard");
    } else if (openFiles.size() > MAX_DEPTH) {
      throw file.refuse(
          directive.line(), "headers are nested deeper than the limit of " + MAX_DEPTH);
    } else {
      paste(header, root);
    }
  }

  /** Without this, headers that include each other would be pasted exponentially often. */
  private boolean isCertainlyIn(SourceFile header) {
    String once = onceMacros.get(header.identity());
    boolean guarded = isGuarded(header);
    return branches.stream()
        .map(Branch::included)
        .anyMatch(in -> (guarded && in.contains(header.identity())) || in.contains(once));
  }

  private void error(SourceFile file, Token directive, String message) {
    out.append(LineMap.directive(file.location().name(), directive.line()));
    out.append(LineMap.error(message));
  }

  private static BuildException tooLarge(SourceLocation root) {
    return new BuildException(
        "%s, with its headers, is larger than the limit of %s MiB."
            .formatted(root.name(), SourceText.MAX_SIZE >> 20),
        "");
  }
}
