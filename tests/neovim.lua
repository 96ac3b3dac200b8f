-- Waits for a finding, applies its quick fix, and saves the file once the finding is gone.
vim.lsp.enable("hermes-mcp-lint")
vim.cmd("filetype on | edit config.yaml")
assert(vim.wait(30000, function() return #vim.diagnostic.get(0) > 0 end), "no finding came")

local found = vim.diagnostic.get(0)[1]
io.write(found.code, " ", vim.api.nvim_buf_get_text(0, found.lnum, found.col, found.end_lnum, found.end_col, {})[1])
vim.api.nvim_win_set_cursor(0, { found.lnum + 1, found.col })
vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.isPreferred end })
assert(vim.wait(30000, function() return #vim.diagnostic.get(0) == 0 end), "the finding stayed")
vim.cmd("write")
