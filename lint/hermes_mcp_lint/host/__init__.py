"""What this machine says about a config: the Hermes home, its variables, its programs and its version."""
