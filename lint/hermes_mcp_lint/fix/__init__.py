"""Fixes as data, their small text edits, and the checks that they must pass."""
