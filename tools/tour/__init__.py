"""The demo: a short story told against a real API server. Start it with tools/demo."""
