module app {
  requires io.kernelbind;
  requires tables;

  opens app to io.kernelbind;
}
