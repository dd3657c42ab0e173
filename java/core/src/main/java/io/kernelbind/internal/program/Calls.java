package io.kernelbind.internal.program;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;

/** Which function calls which, in a text that has been through the preprocessor. */
final class Calls {
  /** {@code argument} is the only one if that is a single word, and otherwise empty. */
  record Call(String caller, String callee, String argument) {}

  /** {@code parameter} is the only one if the body just passes it on, and otherwise empty. */
  private record Body(String parameter, List<Call> calls) {}

  /** A name may have overloads. */
  private final Map<String, List<Body>> bodies = new HashMap<>();

  Calls(List<String> words) {
    int head = 0;
    int body = 0;
    int depth = 0;
    for (int at = 0; at < words.size(); at++) {
      String word = words.get(at);
      if (word.equals("{") && depth++ == 0) {
        body = at;
      } else if (word.equals("}") && --depth == 0) {
        define(words.subList(head, body), words.subList(body, at));
      }
      head = depth == 0 && (word.equals(";") || word.equals("}")) ? at + 1 : head;
    }
  }

  /** Whatever looks like a call in the head may be the function's name. */
  private void define(List<String> head, List<String> body) {
    String last = head.size() < 2 || head.contains(",") ? "" : head.get(head.size() - 2);
    for (Call name : callsIn("", head)) {
      List<Call> calls = callsIn(name.callee, body);
      long passed = calls.stream().filter(call -> call.argument.equals(last)).count();
      bodies
          .computeIfAbsent(name.callee, unused -> new ArrayList<>())
          .add(new Body(passed == Collections.frequency(body, last) ? last : "", calls));
    }
  }

  private static List<Call> callsIn(String caller, List<String> words) {
    var calls = new ArrayList<Call>();
    for (int open = 1; open < words.size(); open++) {
      if (words.get(open).equals("(")) {
        int at = open - 1;
        while (at > 0 && words.get(at).equals(")")) {
          at--; // A name may stand in parentheses.
        }
        String callee = TypeNames.unmangled(words.get(at));
        if (callee.matches("(?U)(?!__attribute|_Pragma)[\\w$]+")) {
          calls.add(new Call(caller, callee, argument(words, open)));
        }
      }
    }
    return calls;
  }

  private static String argument(List<String> words, int open) {
    int at = open;
    while (at < words.size() && words.get(at).equals("(")) {
      at++;
    }
    int end = at + 1 + at - open;
    boolean single =
        end <= words.size() && words.subList(at + 1, end).stream().allMatch(")"::equals);
    return single ? words.get(at) : "";
  }

  /**
   * The calls that a function comes to, of functions that the text does not define. An argument
   * that helpers pass on is traced to where it was written.
   */
  List<Call> builtInsReachedFrom(String function) {
    var reached = new ArrayList<>(List.of(new Call("", function, "")));
    var seen = new HashSet<>(reached);
    for (int at = 0; at < reached.size(); at++) {
      Call from = reached.get(at);
      for (Body body : bodies.getOrDefault(from.callee, List.of())) {
        for (Call call : body.calls) {
          boolean passed = !body.parameter.isEmpty() && call.argument.equals(body.parameter);
          Call next = passed ? new Call(call.caller, call.callee, from.argument) : call;
          if (seen.add(next)) {
            reached.add(next);
          }
        }
      }
    }
    return reached.stream().filter(call -> !bodies.containsKey(call.callee)).toList();
  }
}
