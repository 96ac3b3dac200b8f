"""What this machine says about a config: the Hermes home, its variables, its version, its git history."""
