"""The parts of bench/compare. Each module has `measure`, and its docstring is printed as the method."""
