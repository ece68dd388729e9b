"""The version that the package and every record carry."""

VERSION = "0.1.0"
