pluginManagement {
  repositories { mavenCentral() }
}
dependencyResolutionManagement {
  repositories {
    maven(providers.gradleProperty("kernelbindRepository").get())
    mavenCentral()
  }
}

rootProject.name = "kotlin-source"
