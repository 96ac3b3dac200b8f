"""Reads files and changes from git, without network access."""
