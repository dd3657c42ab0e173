module tables {
  exports tables;
}
