"""Credential detection and output masking."""
