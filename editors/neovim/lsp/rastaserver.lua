-- There are no root markers: one server, with one copy of the model, serves every buffer,
-- and it finds a course's settings from each file's own folder.

local unnamed = require("rastaserver.unnamed")

---@type vim.lsp.Config
return {
  cmd = { "rastaserver", "serve" },
  -- So that a relative path to the program or to a model is never looked for in a project.
  cmd_cwd = vim.uv.os_homedir(),
  filetypes = { "python", "java", "r", "rmd", "quarto", "javascript", "c", "go", "ruby", "php" },
  -- Settings otherwise arrive only after the default model has begun to load.
  before_init = function(params, config)
    params.initializationOptions = config.settings
  end,
  -- The only hook that runs before a buffer is attached.
  root_dir = function(buffer, start)
    unnamed.activate_buffer(buffer)
    start()
  end,
  on_init = unnamed.redirect_code_actions,
  commands = { [unnamed.EDIT_COMMAND] = unnamed.apply_edit },
  handlers = {
    ["textDocument/publishDiagnostics"] = function(failure, params, context)
      if params.uri ~= unnamed.URI then
        return vim.lsp.handlers[context.method](failure, params, context)
      end
      unnamed.show_diagnostics(params, vim.lsp.get_client_by_id(context.client_id))
    end,
    ["rastaserver/status"] = function(_, status)
      require("rastaserver.status").set(status)
    end,
    ["rastaserver/checked"] = function(_, checked)
      vim.api.nvim_exec_autocmds("User", { pattern = "RastaserverChecked", data = checked, modeline = false })
    end,
  },
  on_exit = function()
    vim.schedule(function()
      require("rastaserver.status").set(nil)
    end)
  end,
}
