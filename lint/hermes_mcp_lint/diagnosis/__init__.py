"""Turns server output and error text into a cause and a remedy. It does no I/O on the deployment."""
