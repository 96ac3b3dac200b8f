" :compiler hermes-mcp-lint, then :make, fills the quickfix list for the current file.
if exists("current_compiler")
  finish
endif
let current_compiler = "hermes-mcp-lint"

CompilerSet makeprg=hermes-mcp-lint\ check\ --format\ concise\ --\ %:S
" Indented lines are source excerpts and help.
CompilerSet errorformat=%-G\ %.%#,%f:%l:%c:\ %t%*[a-z]:\ %m,hermes-mcp-lint:\ %m,%-G%.%#
