plugins {
  application
  id("io.kernelbind") version "0.3.0"
}

kernelbind {
  commitTo = file("src/main/java")
  generate("example/square.cl") {
    interfaceName = "example.SquareInts"
    defines = listOf("T=int")
  }
}

application {
  mainModule = "example"
  mainClass = "example.Main"
  applicationDefaultJvmArgs = listOf("--enable-native-access=io.kernelbind")
}
