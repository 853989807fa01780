local M = {}

--- Searches the working directory, because one server serves every folder.
---@param query string
function M.search(query)
  local client = vim.lsp.get_clients({ name = "rastaserver" })[1]
  if not client then
    vim.notify("rastaserver is not running. Open a source file first.", vim.log.levels.WARN)
    return
  end
  vim.notify("rastaserver: searching")
  local params = { command = "rastaserver.search", arguments = { query, vim.uri_from_fname(vim.fn.getcwd()) } }
  client:request("workspace/executeCommand", params, function(failure, locations)
    if failure then
      vim.notify("rastaserver: " .. failure.message, vim.log.levels.ERROR)
    elseif #locations > 0 then
      -- One at a time, because a list would be sorted by file.
      local items = vim.tbl_map(function(location)
        return vim.lsp.util.locations_to_items({ location }, client.offset_encoding)[1]
      end, locations)
      vim.fn.setqflist({}, " ", { title = query, items = items })
      vim.cmd.copen()
    end
  end)
end

return M
