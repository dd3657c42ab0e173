plugins {
  application
  kotlin("jvm") version "2.3.21"
}

dependencies { implementation("io.kernelbind:kernelbind:0.2.0") }

application.mainClass = "example.MainKt"
