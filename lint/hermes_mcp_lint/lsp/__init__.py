"""The language server: a thin layer on the linter, which never connects or starts a server."""
