"""The ways to fit. Each is a function from a study to what it estimates."""
