"""Benchmarks that set gpushare-scheduler beside kube-scheduler on a real API server."""
