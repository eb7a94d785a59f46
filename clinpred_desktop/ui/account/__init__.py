"""Setting up the casebook, signing in, and locking."""
