return {
  cmd = { "hermes-mcp-lint", "lsp" },
  filetypes = { "yaml", "markdown" },
}
