module example {
  requires io.kernelbind;

  opens example to
      io.kernelbind;
}
