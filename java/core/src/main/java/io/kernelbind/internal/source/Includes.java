package io.kernelbind.internal.source;

import static io.kernelbind.internal.Checks.unbuildable;
import static java.util.stream.Collectors.joining;

import io.kernelbind.BuildException;
import io.kernelbind.internal.source.Lexer.Token;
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
import org.jspecify.annotations.Nullable;

/**
 * Joins a program's defines, source and headers into one text. So headers may lie in jars, no file
 * is written, and a cache that compares the text misses no change.
 *
 * <p>Conditions are left to the driver. A header is pasted wherever it may be needed, and one that
 * is missing or faulty becomes an #error, which counts only if the compiler reaches it. Only if the
 * text gets out of hand is the driver asked what it reaches: see {@link Omissions}.
 */
public final class Includes {
  static final int MAX_DEPTH = 200;

  /** How many times a header without a guard may be inside itself. */
  static final int MAX_REENTRY = 2;

  /** Each of these costs a run of the compiler. */
  static final int MAX_MACRO_NAMED = 100;

  /** Headers multiply when one that is pasted again has others pasted again inside it. */
  private static final int MAX_NESTED_REPEATS = 1000;

  private static final String LEFT_OUT =
      "headers are too large or included too often; put each wholly inside an include guard";

  private static final String HEADER = "\"[^\"]+\"|<[^>]+>";
  private static final Pattern NAMED = Pattern.compile(HEADER);
  private static final Pattern HAS_INCLUDE =
      Pattern.compile("\\b__has_include\\s*\\(\\s*(" + HEADER + ")\\s*\\)");

  /** Expands macros. */
  public interface Expander {
    /** What {@code tokens} become at the end of {@code text}; empty if that point is skipped. */
    String expand(String text, String tokens);
  }

  /** One arm of a conditional, with the guarded headers that are certain to be in if it is. */
  private record Branch(boolean dead, Set<String> included) {
    Branch(boolean dead) {
      this(dead, new HashSet<>());
    }
  }

  private final SourceLocation root;
  private final HeaderSearch search;
  private final Expander expander;
  private final Omissions omissions;
  private final Set<Copy> pasted = new HashSet<>();
  private final Set<String> distinct = new HashSet<>();
  private final StringBuilder out = new StringBuilder();
  private final List<String> openFiles = new ArrayList<>();
  private final Deque<Branch> branches = new ArrayDeque<>(List.of(new Branch(false)));
  private final Map<String, String> onceMacros = new HashMap<>();

  /** The file that defines each macro; empty if several do, or if one undefines it. */
  private final Map<String, String> definers = new HashMap<>();

  private int macroNamed;
  private int nestedRepeats;

  /** The text of the files that have been pasted, each counted once and from when it is opened. */
  private long distinctSize;

  /**
   * A file that has been pasted in full. The parts that each round of questions brings in get full
   * copies of their own, or else a round would get only one header deeper than the last.
   */
  private record Copy(String identity, int round) {}

  /** One pasting of a file, and the way that leads to it: the number of each directive passed. */
  private final class Visit {
    final SourceFile file;
    final String way;
    int round;
    boolean repeat;

    Visit(SourceFile file, String way, int round) {
      this.file = file;
      this.way = way;
      enter(round);
    }

    /** Leaves a part out and returns true, unless the compiler is known to reach it. */
    boolean omit(String part, int line) {
      int reached = omissions.roundOf(way + part);
      if (reached == 0) {
        out.append(omissions.omit(way + part));
        error(file.location().name(), line, LEFT_OUT);
      } else if (reached > round) {
        enter(reached);
      }
      return reached == 0;
    }

    private void enter(int newRound) {
      round = newRound;
      repeat = !pasted.add(new Copy(file.identity(), round));
    }
  }

  private Includes(
      SourceLocation root, HeaderSearch search, Expander expander, Omissions omissions) {
    this.root = root;
    this.search = search;
    this.expander = expander;
    this.omissions = omissions;
  }

  public static String join(
      SourceLocation root, BuildOptions options, SourceReader reader, Expander expander) {
    String text;
    if (root instanceof SourceLocation.Text inline) {
      if (inline.text().length() > SourceText.MAX_SIZE) {
        throw tooLarge(root);
      }
      text = SourceText.clean(inline.text());
    } else {
      text = SourceText.decode(root.name(), reader.require(root));
    }
    SourceFile file = SourceFile.scan(root, text);
    HeaderSearch search = new HeaderSearch(root, options.folders(), reader);
    Omissions omissions = new Omissions();
    for (int attempt = 0; ; attempt++) {
      Includes includes = new Includes(root, search, expander, omissions);
      includes.define(options.defines());
      includes.paste(file, "", 0);
      String joined = includes.out.toString();
      if (attempt == MAX_DEPTH || !omissions.areMissedIn(joined, expander::expand)) {
        return joined;
      }
    }
  }

  private void define(List<BuildOptions.Define> defines) {
    if (!defines.isEmpty()) {
      out.append(LineMap.directive("<defines>", 1));
    }
    for (BuildOptions.Define define : defines) {
      out.append("#define ").append(define.name()).append(define.parameters());
      out.append(' ').append(define.text()).append('\n');
      definers.put(define.name(), "");
      checkSize();
    }
  }

  private void paste(SourceFile file, String way, int round) {
    Visit visit = new Visit(file, way, round);
    distinctSize += distinct.add(file.identity()) ? file.text().length() : 0;
    checkSize();
    if (file.once()) {
      onceMacros.putIfAbsent(file.identity(), "kernelbind_once_" + onceMacros.size());
      out.append("#ifndef ").append(onceMacros.get(file.identity())).append('\n');
    }
    if (!(file.once() && visit.repeat && isCrowded() && visit.omit("/once", 1))) {
      openFiles.add(file.identity());
      copy(visit);
      openFiles.remove(openFiles.size() - 1);
    }
    if (file.once()) {
      out.append("#endif\n");
    }
    checkSize();
  }

  private void copy(Visit visit) {
    SourceFile file = visit.file;
    List<Token> directives = file.directives();
    String name = file.location().name();
    boolean guarded = isGuarded(file);
    out.append(LineMap.directive(name, 1));
    int copied = 0;
    boolean shifted = false;
    int next = 0;
    while (next < directives.size()) {
      int index = next++;
      Token directive = directives.get(index);
      // A guard is no condition: whichever way it goes, what it encloses is in afterwards.
      if (!guarded || (index != 0 && next != directives.size())) {
        track(file, directive);
      }
      boolean replaced = isReplaced(directive);
      Integer armEnd = visit.repeat && isCrowded() ? file.armEnds().get(index) : null;
      // The compiler ignores a #line in an arm that it skips, so each later arm needs its own.
      boolean marked = shifted && (directive.branches() || directive.is("endif"));
      if (replaced || marked || armEnd != null) {
        out.append(file.text(), copied, replaced ? directive.start() : directive.end());
        copied = Math.min(directive.end() + 1, file.text().length());
        if (replaced) {
          replace(visit, index);
        }
        out.append('\n');
        if (armEnd != null && visit.omit("/" + index, directive.line())) {
          next = armEnd;
          copied = directives.get(next).start();
        } else {
          out.append(LineMap.directive(name, directive.endLine() + 1));
        }
        shifted = true;
        checkSize();
      }
    }
    out.append(file.text(), copied, file.text().length());
    if (file.text().stripTrailing().endsWith("\\")) {
      out.append('\n');
    }
  }

  /** Whether repeated headers should lose the parts that the compiler may never reach. */
  private boolean isCrowded() {
    return nestedRepeats > MAX_NESTED_REPEATS || hasNoRoomFor(0);
  }

  /** Half the limit is kept for text that the compiler is known to reach. */
  private boolean hasNoRoomFor(long size) {
    return out.length() + size > SourceText.MAX_SIZE / 2;
  }

  private void checkSize() {
    if (Math.max(out.length(), distinctSize) > SourceText.MAX_SIZE) {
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

  private void replace(Visit visit, int index) {
    SourceFile file = visit.file;
    Token directive = file.directives().get(index);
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
      include(visit, directive, "/" + index);
    }
  }

  private void include(Visit visit, Token directive, String part) {
    SourceFile file = visit.file;
    String operand = directive.operand();
    if (!operand.isEmpty() && Lexer.isWordPart(operand.charAt(0))) {
      if (++macroNamed > MAX_MACRO_NAMED) {
        error(file, directive, "more than " + MAX_MACRO_NAMED + " headers are named by macros");
        return;
      }
      operand = expander.expand(out.toString(), operand).strip();
    }
    Matcher named = NAMED.matcher(operand);
    if (!named.lookingAt()) {
      error(file, directive, "#include expects \"name\" or <name>, or a macro that gives one");
      return;
    }
    SourceLocation place = search.find(file.location(), named.group());
    if (place == null) {
      String places =
          search.places(file.location(), named.group()).stream()
              .map(SourceLocation::name)
              .collect(joining(", "));
      error(file, directive, "cannot find the header " + named.group() + "; tried " + places);
      return;
    }
    boolean conditional = branches.size() > 1;
    if (conditional && hasNoRoomFor(search.size(place)) && visit.omit(part, directive.line())) {
      return;
    }
    SourceFile header = read(place, file, directive);
    if (header == null || isCertainlyIn(header)) {
      return;
    }
    // A header with no guard of its own may have one around the #include.
    boolean again = pasted.contains(new Copy(header.identity(), visit.round));
    if (conditional && again && isCrowded() && visit.omit(part, directive.line())) {
      return;
    }
    if (Collections.frequency(openFiles, header.identity()) > MAX_REENTRY) {
      error(file, directive, named.group() + " keeps including itself; give it an include guard");
    } else if (openFiles.size() > MAX_DEPTH) {
      error(file, directive, "headers are nested deeper than the limit of " + MAX_DEPTH);
    } else {
      nestedRepeats += visit.repeat && distinct.contains(header.identity()) ? 1 : 0;
      paste(header, visit.way + part, visit.round);
    }
  }

  /** The header, or null if it is faulty and an #error now stands in its place. */
  private @Nullable SourceFile read(SourceLocation place, SourceFile includer, Token directive) {
    try {
      return search.read(place);
    } catch (BuildException e) {
      if (branches.size() == 1) {
        throw e; // Only include guards lie around it, so the compiler is sure to reach it.
      }
      String fault = e.diagnostics().isEmpty() ? e.getMessage() : e.diagnostics().get(0).toString();
      error(includer, directive, String.valueOf(fault).replace(": error: ", ": "));
      return null;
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
    error(file.location().name(), directive.line(), message);
  }

  private void error(String file, int line, String message) {
    out.append(LineMap.directive(file, line)).append(LineMap.error(message)).append('\n');
  }

  private static BuildException tooLarge(SourceLocation root) {
    return unbuildable(
        "%s, with its headers, is larger than the limit of %s MiB.",
        root.name(), SourceText.MAX_SIZE >> 20);
  }
}
