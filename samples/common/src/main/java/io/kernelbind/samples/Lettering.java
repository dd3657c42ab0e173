package io.kernelbind.samples;

import static java.util.Map.entry;

import java.awt.Graphics2D;
import java.awt.Shape;
import java.awt.geom.AffineTransform;
import java.awt.geom.Path2D;
import java.util.Map;

/** The plots' few letters as pen strokes, because servers and slim runtimes often have no fonts. */
public final class Lettering {
  private static final int BASELINE = 2;
  private static final double GAP = 1.9;

  /**
   * Commas part the strokes. A point is two hexadecimal digits, x then y. After a stroke's first
   * point, a single one ends a line, and a pair is a curve's control point and end. Capitals reach
   * from y = 2 to y = 10.
   */
  private static final Map<Character, String> STROKES =
      Map.ofEntries(
          entry('0', "22 0206 0a2a 4a46 4222"),
          entry('1', "08 2a 22,02 42"),
          entry('2', "08 0a2a 4a48 4725 02 42"),
          entry('3', "09 1a2a 4a48 4626 4644 4222 1203"),
          entry('4', "32 3a 04 44"),
          entry('5', "4a 0a 06 1727 4744 4222 1203"),
          entry('6', "3a 0a05 0222 4244 4727 0705"),
          entry('7', "0a 4a 12"),
          entry('8', "26 0608 0a2a 4a48 4626 0604 0222 4244 4626"),
          entry('9', "12 4247 4a2a 0a08 0525 4547"),
          entry('-', "06 36"),
          entry('.', "02 03"),
          entry('\'', "0a 08"),
          entry('(', "2b 0906 0321"),
          entry(')', "0b 2926 2301"),
          entry('%', "02 6a,19 09 0a 1a 19,52 53 63 62 52"),
          entry('N', "02 0a 52 5a"),
          entry('O', "32 0206 0a3a 6a66 6232"),
          entry('a', "48 42,45 4828 0805 0222 4245"),
          entry('c', "47 3828 0805 0222 3243"),
          entry('e', "05 45 4828 0805 0222 3243"),
          entry('g', "48 42 4020 10,45 4828 0805 0323 4345"),
          entry('i', "02 07,09 0a"),
          entry('k', "0a 02,48 04,15 42"),
          entry('l', "0a 02"),
          entry('m', "02 08,06 0828 3836 32,36 3858 6866 62"),
          entry('n', "02 08,06 0828 4846 42"),
          entry('o', "22 0205 0828 4845 4222"),
          entry('r', "02 08,05 0838"),
          entry('s', "47 3828 0807 0525 4543 4222 1203"),
          entry('x', "02 48,08 42"),
          entry('z', "08 48 02 42"));

  private Lettering() {}

  /** Returns the strokes of some text, with y downwards and the origin at its left baseline. */
  private static Shape of(String text, double capitalHeight) {
    var path = new Path2D.Double();
    double left = 0;
    for (int i = 0; i < text.length(); i++) {
      char letter = text.charAt(i);
      left += GAP + (letter == ' ' ? GAP : append(path, letter, left));
    }
    double scale = capitalHeight / 8;
    return path.createTransformedShape(
        new AffineTransform(scale, 0, 0, -scale, 0, BASELINE * scale));
  }

  /** The anchor is 0 for text that starts at the place, 0.5 for centred, and 1 for ending there. */
  public static void write(Graphics2D pen, String text, double atX, double atY, double anchor) {
    Shape strokes = of(text, 11);
    double left = atX - anchor * strokes.getBounds2D().getWidth();
    pen.draw(AffineTransform.getTranslateInstance(left, atY + 5.5).createTransformedShape(strokes));
  }

  /** Writes the title of a vertical axis. */
  public static void writeUpwards(Graphics2D pen, String text, double atX, Axis along) {
    double atY = (along.start() + along.end()) / 2.0;
    AffineTransform upright = pen.getTransform();
    pen.rotate(-Math.PI / 2, atX, atY);
    write(pen, text, atX, atY, 0.5);
    pen.setTransform(upright);
  }

  /** Returns the letter's width. */
  private static double append(Path2D path, char letter, double left) {
    String strokes = STROKES.get(letter);
    if (strokes == null) {
      throw new IllegalArgumentException("there are no strokes for '" + letter + "'");
    }
    double width = 0;
    for (String stroke : strokes.split(",", -1)) {
      String[] steps = stroke.split(" ", -1);
      for (int i = 0; i < steps.length; i++) {
        int[] n = steps[i].chars().map(digit -> Character.digit(digit, 16)).toArray();
        if (i == 0) {
          path.moveTo(left + n[0], n[1]);
        } else if (n.length == 2) {
          path.lineTo(left + n[0], n[1]);
        } else {
          path.quadTo(left + n[0], n[1], left + n[2], n[3]);
        }
        width = Math.max(width, n[n.length - 2]);
      }
    }
    return width;
  }
}
