-- Starts clang-repair's language server for C and C++ buffers. Neovim 0.7 or later.
-- Copy this file to ~/.config/nvim/plugin/.

local client_id

local function attach(event)
  if not (client_id and vim.lsp.get_client_by_id(client_id)) then
    -- One server does for all projects: it finds the build from each file.
    -- Neovim 0.7 has only start_client, which later versions drop.
    client_id = (vim.lsp.start or vim.lsp.start_client)({
      name = "clang-repair",
      cmd = vim.g.clang_repair_command or { "clang-repair", "lsp" },
    }, { bufnr = event.buf })
  end
  if client_id then
    vim.lsp.buf_attach_client(event.buf, client_id)
  end
end

-- Asks this server alone, as clangd would refuse the command.
local function execute(command)
  local client = client_id and vim.lsp.get_client_by_id(client_id)
  if not client then
    return vim.notify("clang-repair: open a C or C++ file first", vim.log.levels.WARN)
  end
  local params = { command = command, arguments = { vim.uri_from_bufnr(0) } }
  local function report(failure)
    if failure then
      vim.notify("clang-repair: " .. failure.message, vim.log.levels.WARN)
    end
  end
  if vim.fn.has("nvim-0.11") == 1 then
    client:request("workspace/executeCommand", params, report, 0)
  else
    client.request("workspace/executeCommand", params, report, 0)
  end
end

vim.api.nvim_create_autocmd("FileType", { pattern = { "c", "cpp" }, callback = attach })
vim.api.nvim_create_user_command("ClangRepair", function()
  vim.cmd("wall")
  execute("clang-repair.repair")
end, { desc = "Save, run the tests and offer fixes for those that fail" })
vim.api.nvim_create_user_command("ClangRepairCancel", function()
  execute("clang-repair.cancel")
end, { desc = "Stop the running repair" })
