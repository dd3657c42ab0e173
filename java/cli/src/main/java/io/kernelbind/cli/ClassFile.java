package io.kernelbind.cli;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** As much of a class file as tells which methods its lambdas stand for. Names have slashes. */
final class ClassFile {
  /** A field or a method. */
  record Member(String owner, String name, String descriptor) {}

  /** A method's instructions, and the offsets at which its handlers of exceptions start. */
  record Code(ByteBuffer instructions, List<Integer> handlers) {}

  private static final int UTF8 = 1;
  private static final int LONG = 5;
  private static final int DOUBLE = 6;
  private static final int METHOD = 10;

  /** By its tag, the size of a constant that is no text. */
  private static final int[] SIZES = {
    0, 0, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2
  };

  final String name;

  /** Empty if it has none. */
  final String parent;

  final List<Code> methods = new ArrayList<>();

  private final ByteBuffer bytes;

  /** Where the content of each constant starts, or zero. */
  private final int[] constants;

  private final List<Integer> bootstraps = new ArrayList<>();

  private ClassFile(byte[] content) {
    bytes = ByteBuffer.wrap(content).position(8);
    constants = new int[next()];
    for (int index = 1; index < constants.length; index++) {
      int tag = bytes.get();
      constants[index] = bytes.position();
      skip(tag == UTF8 ? next() : SIZES[tag]);
      index += tag == LONG || tag == DOUBLE ? 1 : 0;
    }
    skip(2);
    name = className(next());
    int parentIndex = next();
    parent = parentIndex == 0 ? "" : className(parentIndex);
    skip(2 * next());
    for (int fieldsThenMethods = 0; fieldsThenMethods < 2; fieldsThenMethods++) {
      for (int left = next(); left > 0; left--) {
        skip(6);
        readAttributes();
      }
    }
    readAttributes();
  }

  /** Nothing if it is damaged, which is for whoever loads it to say. */
  static Optional<ClassFile> of(byte[] content) {
    try {
      return Optional.of(new ClassFile(content));
    } catch (BufferUnderflowException | IndexOutOfBoundsException | IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  /** The methods of classes that it refers to. */
  List<Member> methodsCalled() {
    return IntStream.range(1, constants.length)
        .filter(index -> constants[index] != 0 && bytes.get(constants[index] - 1) == METHOD)
        .mapToObj(this::member)
        .toList();
  }

  Member member(int index) {
    return new Member(className(part(index, 0)), text(part(part(index, 1), 0)), descriptor(index));
  }

  /** Of a member or of a dynamic call. */
  String descriptor(int index) {
    return text(part(part(index, 1), 1));
  }

  /** The method behind what a dynamic call makes, if that is a lambda or a method reference. */
  Optional<Member> lambda(int index) {
    int bootstrap = bootstraps.get(part(index, 0));
    return handle(bytes.getChar(bootstrap)).owner().equals("java/lang/invoke/LambdaMetafactory")
        ? Optional.of(handle(bytes.getChar(bootstrap + 6)))
        : Optional.empty();
  }

  private void readAttributes() {
    for (int left = next(); left > 0; left--) {
      String attribute = text(next());
      int end = bytes.getInt() + bytes.position();
      if (attribute.equals("Code")) {
        readCode();
      } else if (attribute.equals("BootstrapMethods")) {
        for (int count = next(); count > 0; count--) {
          bootstraps.add(bytes.position());
          skip(2);
          skip(2 * next());
        }
      }
      bytes.position(end);
    }
  }

  private void readCode() {
    skip(4);
    int length = bytes.getInt();
    var code = new Code(bytes.slice(bytes.position(), length), new ArrayList<>());
    skip(length);
    for (int left = next(); left > 0; left--) {
      code.handlers().add((int) bytes.getChar(bytes.position() + 4));
      skip(8);
    }
    methods.add(code);
  }

  private Member handle(int index) {
    return member(bytes.getChar(constants[index] + 1));
  }

  private String className(int index) {
    return text(part(index, 0));
  }

  private int part(int index, int which) {
    return bytes.getChar(constants[index] + 2 * which);
  }

  private String text(int index) {
    try {
      int start = constants[index];
      return new DataInputStream(new ByteArrayInputStream(bytes.array(), start, bytes.limit()))
          .readUTF();
    } catch (IOException e) {
      throw new IllegalArgumentException(e);
    }
  }

  private int next() {
    return bytes.getChar();
  }

  private void skip(int count) {
    bytes.position(bytes.position() + count);
  }
}
