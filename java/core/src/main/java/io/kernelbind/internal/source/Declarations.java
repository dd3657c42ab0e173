package io.kernelbind.internal.source;

import io.kernelbind.internal.Types;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Finds the names of structs' members in preprocessed text, since no driver lists them. The names
 * only decide what a probe asks: types, sizes and offsets are the compiler's answers.
 */
public final class Declarations {
  /** A struct or union, which is the same object under each of its names. */
  public static final class Body {
    public final boolean union;
    public final List<Member> members = new ArrayList<>();
    public String name;
    public boolean defined;
    public boolean understood = true;

    /** Whether it ends in an array of no stated length: a flexible array member. */
    boolean openEnded;

    private boolean aliased;

    private Body(String name, boolean union) {
      this.name = name;
      this.union = union;
    }
  }

  /** A member. Its name is empty if it is an anonymous struct or union. */
  public record Member(String name, Shape shape) {}

  /**
   * How a type is put together.
   *
   * @param base the word at the end of its chain of typedefs
   * @param rank the number of array dimensions
   * @param unsized whether one of them has no stated length
   */
  public record Shape(
      String base, @Nullable Body body, int rank, boolean unsized, @Nullable Shape pointee) {
    static Shape plain(String base) {
      return new Shape(base, null, 0, false, null);
    }

    Shape array(boolean withoutLength) {
      return new Shape(base, body, rank + 1, unsized || withoutLength, pointee);
    }

    public Shape element() {
      return new Shape(base, body, 0, false, pointee);
    }

    Shape pointer() {
      return new Shape("pointer", null, 0, false, this);
    }

    /** Whether the data goes on for as long as the program likes, whatever sizeof says. */
    public boolean isOpenEnded() {
      return unsized || (rank == 0 && body != null && body.openEnded);
    }
  }

  private static final Pattern QUALIFIER =
      Pattern.compile(
          "(__)?(const|volatile|restrict|global|local|constant|private|generic|kernel|inline"
              + "|read_only|write_only|read_write|static|extern|extension)(__)?");
  private static final Pattern ATTRIBUTE =
      Pattern.compile("__attribute(__)?|_Alignas|_Pragma|__declspec|_Static_assert");
  private static final Pattern TYPEOF = Pattern.compile("(__)?typeof(__)?|_Atomic");
  private static final Set<String> NUMERIC =
      Set.of("signed", "unsigned", "char", "short", "int", "long", "float", "double");
  private static final Set<String> DECLARATOR_ENDS = Set.of(",", ";", "=", "{", "}", "");

  private final Map<String, Shape> typedefs = new HashMap<>();
  private final Map<String, Body> tags = new HashMap<>();
  private List<String> tokens;
  private int at;
  private int depth;
  private boolean inTypedef;
  private boolean bitField;

  public Declarations(List<String> tokens) {
    this.tokens = tokens;
    while (at < tokens.size()) {
      int start = at;
      declaration(null);
      at = Math.max(at, start + 1);
    }
  }

  /** The shape of a type name such as {@code struct Point} or {@code real[3]}. */
  public Shape shapeOf(String typeName) {
    tokens = Lexer.words(typeName);
    at = 0;
    return declarator(specifiers()).shape();
  }

  /** The name as the source could write it. Drivers may add or drop the word "struct". */
  public String spelling(String typeName) {
    String bare = typeName.replaceFirst("^(struct|union) ", "");
    Body tagged = tags.get(bare);
    if (typedefs.containsKey(bare)) {
      return tagged == null ? bare : typeName;
    }
    return tagged == null ? typeName : (tagged.union ? "union " : "struct ") + bare;
  }

  private void declaration(@Nullable Body owner) {
    inTypedef = false;
    Shape base = specifiers();
    boolean typedef = inTypedef;
    do {
      Member declared = declarator(base);
      Body body = declared.shape().body();
      if (owner != null && declared.shape().isOpenEnded()) {
        owner.openEnded = true;
      }
      if (owner != null && bitField) {
        owner.understood = false; // Some drivers allow these, and they have no offset.
      } else if (owner != null && !declared.name().isEmpty()) {
        owner.members.add(declared);
      } else if (owner != null && body != null && body.name.isEmpty()) {
        owner.members.add(declared);
        owner.understood &= body.understood;
      } else if (typedef && !declared.name().isEmpty()) {
        typedefs.put(declared.name(), declared.shape());
        if (body != null && !body.aliased && declared.shape().rank() == 0) {
          body.name = declared.name();
          body.aliased = true;
        }
      }
      if (accept("=")) {
        while (!peek().isEmpty() && !peek().equals(",") && !peek().equals(";")) {
          skip();
        }
      }
    } while (accept(","));
    if (!accept(";") && !peek().equals("}")) {
      skip();
      if (owner != null) {
        owner.understood = false;
      }
    }
  }

  private Shape specifiers() {
    Shape base = null;
    while (isWord(peek())) {
      String word = peek();
      if (skipDecoration()) {
        continue;
      }
      if (accept("typedef")) {
        inTypedef = true;
      } else if (accept("struct") || accept("union") || accept("enum")) {
        base = tagged(word);
      } else if (TYPEOF.matcher(word).matches()) {
        at++;
        skip();
        base = Shape.plain("");
      } else if (base == null || NUMERIC.contains(word)) {
        at++;
        base = typedefs.getOrDefault(word, Shape.plain(word));
      } else {
        break;
      }
    }
    return base == null ? Shape.plain("") : base;
  }

  private Shape tagged(String keyword) {
    String tag = "";
    while (isWord(peek()) && tag.isEmpty()) {
      tag = skipDecoration() ? "" : tokens.get(at++);
    }
    if (keyword.equals("enum")) {
      if (peek().equals("{")) {
        skip();
      }
      return Shape.plain(keyword);
    }
    boolean union = keyword.equals("union");
    Body body =
        tag.isEmpty() ? new Body("", union) : tags.computeIfAbsent(tag, t -> new Body(t, union));
    if (peek().equals("{")) {
      members(body);
    }
    return new Shape(keyword, body, 0, false, null);
  }

  private void members(Body body) {
    body.defined = true;
    if (depth >= Types.MAX_NESTING) {
      body.understood = false;
      skip();
      return;
    }
    boolean typedef = inTypedef;
    depth++;
    at++;
    while (!peek().isEmpty() && !accept("}")) {
      declaration(body);
    }
    depth--;
    inTypedef = typedef;
  }

  private Member declarator(Shape base) {
    String name = "";
    Shape shape = base;
    int groupedStars = 0;
    boolean grouped = false;
    bitField = false;
    while (!DECLARATOR_ENDS.contains(peek())) {
      String token = peek();
      if (skipDecoration()) {
        continue;
      }
      if (token.equals("(") && name.isEmpty()) {
        grouped = true;
        at++;
        continue;
      }
      if (token.equals(":")) {
        bitField = true;
      } else if (token.equals("*") && grouped) {
        groupedStars++;
      } else if (token.equals("*")) {
        shape = shape.pointer();
      } else if (token.equals("[")) {
        shape = shape.array(at + 1 < tokens.size() && tokens.get(at + 1).equals("]"));
      } else if (isWord(token) && name.isEmpty()) {
        name = token;
      }
      skip();
    }
    for (; groupedStars > 0; groupedStars--) {
      shape = shape.pointer();
    }
    return new Member(name, shape);
  }

  private boolean skipDecoration() {
    boolean attribute = ATTRIBUTE.matcher(peek()).matches();
    if (!attribute && !QUALIFIER.matcher(peek()).matches()) {
      return false;
    }
    at++;
    if (attribute) {
      skip();
    }
    return true;
  }

  /** Skips a token, or a whole group in brackets of any kind. */
  private void skip() {
    int open = 0;
    do {
      switch (peek()) {
        case "(", "[", "{" -> open++;
        case ")", "]", "}" -> open--;
        default -> {}
      }
      at++;
    } while (open > 0 && at < tokens.size());
  }

  private boolean accept(String token) {
    boolean found = peek().equals(token);
    at += found ? 1 : 0;
    return found;
  }

  private String peek() {
    return at < tokens.size() ? tokens.get(at) : "";
  }

  private static boolean isWord(String token) {
    return !token.isEmpty() && Lexer.isWordPart(token.charAt(0));
  }
}
