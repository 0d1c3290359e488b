"""A throwaway real Kubernetes control plane for the demo, the tests and the benchmarks."""
