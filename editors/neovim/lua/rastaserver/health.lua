-- :checkhealth rastaserver

local M = {}

local DOCTOR_MILLISECONDS = 120000

local function report_server()
  local status = require("rastaserver.status")
  if not status.current then
    vim.health.info("The server is not running. It starts with the first buffer in one of its languages.")
  elseif status.current.state == "error" then
    vim.health.error(status.current.message)
  else
    vim.health.ok(("%s (%s)"):format(status.summary(), status.current.message))
  end
end

---@param config vim.lsp.Config
local function report_doctor(config)
  local command = { config.cmd[1], "doctor" }
  for _, key in ipairs({ "model", "device" }) do
    local value = vim.tbl_get(config, "settings", "rastaserver", key)
    if value then
      table.insert(command, ("--%s=%s"):format(key, value))
    end
  end
  local result = vim.system(command, { text = true, cwd = config.cmd_cwd }):wait(DOCTOR_MILLISECONDS)
  local output = vim.trim(result.stdout .. result.stderr)
  if result.code == 0 then
    vim.health.ok("rastaserver doctor found nothing wrong\n" .. output)
  else
    vim.health.error(("rastaserver doctor exited with %d\n%s"):format(result.code, output))
  end
end

function M.check()
  vim.health.start("rastaserver")
  if vim.fn.has("nvim-0.11") == 0 then
    vim.health.error("Neovim 0.11 or later is needed.")
    return
  end
  local config = vim.lsp.config.rastaserver
  if vim.fn.executable(config.cmd[1]) == 0 then
    vim.health.error(("There is no program `%s`."):format(config.cmd[1]), {
      "Run `uv tool install --python 3.14 .` or `pipx install --python python3.14 .` in rastaserver's folder.",
      'Or give its full path: require("rastaserver").setup({ path = "..." })',
    })
    return
  end
  vim.health.ok("Program: " .. vim.fn.exepath(config.cmd[1]))
  report_server()
  report_doctor(config)
end

return M
