"""What tools/soak runs. docs/failures.md describes it."""
