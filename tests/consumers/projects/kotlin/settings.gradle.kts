pluginManagement {
  repositories { maven(providers.gradleProperty("kernelbindRepository").get()) }
}
dependencyResolutionManagement {
  repositories { maven(providers.gradleProperty("kernelbindRepository").get()) }
}

rootProject.name = "kotlin"
