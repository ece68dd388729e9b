"""`python -m dmkit` is the command `dmkit`."""

from dmkit.cli.main import main

main()
