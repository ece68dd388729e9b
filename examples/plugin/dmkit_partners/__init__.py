"""An example plug-in. dmkit reads the Turtle files of this package."""
