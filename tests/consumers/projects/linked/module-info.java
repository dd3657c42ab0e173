module example {
  requires io.kernelbind;
  requires io.kernelbind.algorithms;
}
