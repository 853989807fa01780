-- Neovim gives every unnamed buffer the URI "file://", and maps that URI back to a new buffer.
-- So only the latest entered unnamed buffer is attached, and its diagnostics and edits are applied here.

local M = {}

M.URI = "file://"
M.EDIT_COMMAND = "rastaserver.editUnnamedBuffer"

---@type integer?
local active_buffer

local function is_unnamed(buffer)
  return buffer ~= nil and vim.api.nvim_buf_is_loaded(buffer) and vim.api.nvim_buf_get_name(buffer) == ""
end

local function get_clients(buffer)
  return vim.lsp.get_clients({ name = "rastaserver", bufnr = buffer, _uninitialized = true })
end

--- Call it before `buffer` is attached.
---@param buffer integer
function M.activate_buffer(buffer)
  if not is_unnamed(buffer) or buffer == active_buffer then
    return
  end
  for _, client in ipairs(is_unnamed(active_buffer) and get_clients(active_buffer) or {}) do
    vim.lsp.buf_detach_client(active_buffer, client.id)
  end
  active_buffer = buffer
end

--- Attaches `buffer` again if another unnamed buffer displaced it.
---@param buffer integer
local function reattach_buffer(buffer)
  local client = get_clients()[1]
  local options = vim.bo[buffer]
  local is_supported = client and options.buftype == "" and vim.list_contains(client.config.filetypes, options.filetype)
  if is_supported and is_unnamed(buffer) and buffer ~= active_buffer then
    M.activate_buffer(buffer)
    vim.lsp.buf_attach_client(buffer, client.id)
  end
end

--- Opens `buffer` under its own URI once it has a name, which Neovim does not do.
---@param buffer integer
local function reopen_named_buffer(buffer)
  if buffer ~= active_buffer or is_unnamed(buffer) then
    return
  end
  active_buffer = nil
  for _, client in ipairs(get_clients(buffer)) do
    vim.lsp.buf_detach_client(buffer, client.id)
    client:notify("textDocument/didClose", { textDocument = { uri = M.URI } })
    vim.lsp.buf_attach_client(buffer, client.id)
  end
end

function M.create_autocommands()
  local group = vim.api.nvim_create_augroup("rastaserver.unnamed", {})
  local handlers = { BufEnter = reattach_buffer, BufWritePost = reopen_named_buffer, BufFilePost = reopen_named_buffer }
  for event, handle in pairs(handlers) do
    vim.api.nvim_create_autocmd(event, {
      group = group,
      callback = function(arguments)
        handle(arguments.buf)
      end,
    })
  end
end

---@param params lsp.PublishDiagnosticsParams
---@param client vim.lsp.Client
function M.show_diagnostics(params, client)
  if not is_unnamed(active_buffer) then
    return
  end
  local function get_column(position)
    local line = vim.api.nvim_buf_get_lines(active_buffer, position.line, position.line + 1, false)[1] or ""
    return vim.str_byteindex(line, client.offset_encoding, position.character, false)
  end
  local diagnostics = vim.tbl_map(function(diagnostic)
    return {
      lnum = diagnostic.range.start.line,
      col = get_column(diagnostic.range.start),
      end_lnum = diagnostic.range["end"].line,
      end_col = get_column(diagnostic.range["end"]),
      severity = diagnostic.severity,
      message = diagnostic.message,
      source = diagnostic.source,
      code = diagnostic.code,
      user_data = { lsp = diagnostic },
    }
  end, params.diagnostics)
  vim.diagnostic.set(vim.lsp.diagnostic.get_namespace(client.id), active_buffer, diagnostics)
end

--- Makes `client` replace the edit of each code action on an unnamed buffer with `EDIT_COMMAND`.
---@param client vim.lsp.Client
function M.redirect_code_actions(client)
  local request = client.request
  function client:request(method, params, handler, ...)
    if method ~= "textDocument/codeAction" or params.textDocument.uri ~= M.URI or not handler then
      return request(self, method, params, handler, ...)
    end
    local buffer = active_buffer
    local tick = vim.b[buffer].changedtick
    return request(self, method, params, function(failure, actions, ...)
      for _, action in ipairs(actions or {}) do
        local edits = action.edit.documentChanges and action.edit.documentChanges[1].edits or action.edit.changes[M.URI]
        local arguments = { buffer, tick, edits, self.offset_encoding }
        action.edit, action.command = nil, { title = action.title, command = M.EDIT_COMMAND, arguments = arguments }
      end
      return handler(failure, actions, ...)
    end, ...)
  end
end

---@param command lsp.Command
function M.apply_edit(command)
  local buffer, tick, edits, encoding = unpack(command.arguments)
  if vim.api.nvim_buf_is_loaded(buffer) and vim.b[buffer].changedtick == tick then
    vim.lsp.util.apply_text_edits(edits, buffer, encoding)
  else
    vim.notify("rastaserver: the buffer has changed, so the edit was not applied.", vim.log.levels.WARN)
  end
end

return M
