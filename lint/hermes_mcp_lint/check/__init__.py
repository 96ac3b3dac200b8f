"""The pipeline for one file: discovery, loading, running, the fix loop and output masking."""
