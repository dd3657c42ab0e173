plugins {
  application
  kotlin("jvm") version "2.3.21"
}

dependencies { implementation("io.kernelbind:kernelbind:0.3.0") }

application.mainClass = "example.MainKt"
