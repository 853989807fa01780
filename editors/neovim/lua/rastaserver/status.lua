-- What the server last said about its model.

local M = {}

---@class rastaserver.Status
---@field state "loading"|"preparing"|"ready"|"error"
---@field message string
---@field provider? string ONNX Runtime's name for what runs the model, once it is ready.

---@type rastaserver.Status?
M.current = nil

---@param status rastaserver.Status?
function M.set(status)
  local was_preparing = M.current and M.current.state == "preparing"
  M.current = status
  if status and status.state == "preparing" and not was_preparing then
    vim.notify("rastaserver: preparing the model. The first time, this downloads about 600 MB.")
  elseif status and status.state == "ready" and was_preparing then
    vim.notify("rastaserver: ready.")
  end
  vim.cmd.redrawstatus()
end

---@return string
function M.summary()
  local status = M.current
  if not status then
    return ""
  elseif status.state == "ready" then
    return "rastaserver: " .. (vim.startswith(status.provider, "CPU") and "CPU" or "GPU")
  end
  return "rastaserver: " .. status.state
end

return M
