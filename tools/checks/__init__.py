"""The checks of tools/lint that are too involved for a shell script."""
