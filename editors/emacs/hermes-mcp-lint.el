;;; hermes-mcp-lint.el --- Check Hermes Agent configs  -*- lexical-binding: t -*-

(require 'compile)

(define-compilation-mode hermes-mcp-lint-mode "hermes-mcp-lint"
  "The findings of hermes-mcp-lint, whose columns count characters."
  (setq-local compilation-error-screen-columns nil)
  (setq-local compilation-skip-threshold 0)
  (setq-local compilation-error-regexp-alist
              '(("^\\([^ \n].*?\\):\\([0-9]+\\):\\([0-9]+\\): \\(?:error\\|\\(warning\\)\\|\\(info\\)\\): "
                 1 2 3 (4 . 5)))))

(defun hermes-mcp-lint ()
  "Check the current file; \\[next-error] visits each finding."
  (interactive)
  (let ((compilation-environment '("NO_COLOR=1")))
    (compilation-start (concat "hermes-mcp-lint check -- " (shell-quote-argument buffer-file-name))
                       #'hermes-mcp-lint-mode)))

(provide 'hermes-mcp-lint)
