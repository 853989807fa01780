local M = {}

---@class rastaserver.Options
---@field path? string The rastaserver program, if it is not on the PATH.
---@field settings? table<string, any> With the keys of rastaserver.toml, and `model` and `device`.

---@param options? rastaserver.Options
function M.setup(options)
  if vim.fn.has("nvim-0.11") == 0 then
    vim.notify("rastaserver needs Neovim 0.11 or later.", vim.log.levels.ERROR)
    return
  end
  options = options or {}
  vim.lsp.config("rastaserver", {
    cmd = options.path and { vim.fs.normalize(options.path), "serve" },
    settings = options.settings and { rastaserver = options.settings },
  })
  vim.lsp.enable("rastaserver")
  require("rastaserver.unnamed").create_autocommands()
  vim.api.nvim_create_user_command("RastaserverNames", M.suggest_names, {
    desc = "Suggest other names for the variable or function under the cursor",
  })
  vim.api.nvim_create_user_command("RastaserverSearch", function(command)
    require("rastaserver.search").search(command.args)
  end, { nargs = "+", desc = "List the functions that fit a description, in the quickfix window" })
end

function M.suggest_names()
  vim.lsp.buf.code_action({ context = { only = { "refactor.rename" }, diagnostics = {} } })
end

--- For a status line, such as "rastaserver: CPU". Empty while no server runs.
---@return string
function M.status()
  return require("rastaserver.status").summary()
end

return M
