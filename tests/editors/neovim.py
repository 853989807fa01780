"""A real Neovim, driven by its keys."""

import tempfile
from contextlib import suppress
from pathlib import Path

from tests.editors.needs import EDITORS, need_module, need_program
from tests.editors.scenarios import without_cursor
from tests.editors.waiting import eventually

# The menu stands in for a picker plugin: the built-in one blocks the connection that we drive Neovim by.
_INIT = """
local plugin, options = ...
vim.opt.runtimepath:prepend(plugin)
vim.ui.select = function(items, how, choose)
  Menu = { titles = vim.tbl_map(how.format_item, items), choose = function(i) choose(items[i], i) end }
end
vim.api.nvim_create_autocmd("User", {
  pattern = "RastaserverChecked",
  callback = function(event)
    vim.b[event.data.uri == "file://" and 0 or vim.uri_to_bufnr(event.data.uri)].checked = true
  end,
})
require("rastaserver").setup(options)
"""
_UNDERLINED_WARNINGS = """
return vim.iter(vim.api.nvim_buf_get_extmarks(0, -1, 0, -1, { details = true }))
  :filter(function(mark) return mark[4].hl_group == "DiagnosticUnderlineWarn" end)
  :map(function(mark) return vim.fn.getline(mark[2] + 1):sub(mark[3] + 1, mark[4].end_col) end)
  :totable()
"""


class Neovim:
    def __init__(self, folder, **options):
        self._folder = folder
        arguments = [need_program("nvim"), "--embed", "--headless", "--clean", "-n"]
        self.nvim = need_module("pynvim").attach("child", argv=arguments)
        self.nvim.exec_lua(_INIT, str(EDITORS / "neovim"), options)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with suppress(EOFError):
            self.nvim.quit()
        self.nvim.close()

    def open(self, name, source):
        text, line, before = without_cursor(source)
        path = Path(tempfile.mkdtemp(prefix="week ", dir=self._folder)) / name
        path.write_text(text, "utf-8")
        self.nvim.input("<Esc>")
        self.nvim.command(f"edit! {self.nvim.funcs.fnameescape(str(path))}")
        eventually(lambda: self.nvim.current.buffer.vars.get("checked"))
        self.nvim.options["virtualedit"] = "onemore"
        self.nvim.current.window.cursor = (line, len(before.encode()))

    def open_unnamed(self, filetype, source):
        text, line, before = without_cursor(source)
        self.nvim.command("new | only")
        self.nvim.current.buffer[:] = text.splitlines()
        self.nvim.command(f"setfiletype {filetype}")
        eventually(lambda: self.nvim.current.buffer.vars.get("checked"))
        self.nvim.current.window.cursor = (line, len(before.encode()))
        return self.nvim.current.buffer

    def type(self, text):
        self.nvim.input(f"i{text}<Esc>")

    def press_keys(self, text):
        """Stays in Insert mode."""
        if self.nvim.api.get_mode()["mode"] == "n":
            self.nvim.input("i")
        for character in text:
            self.nvim.input({"<": "<lt>", "\n": "<CR>"}.get(character, character))

    def text(self):
        return "\n".join([*self.nvim.current.buffer, ""])

    def warnings(self):
        return self.nvim.exec_lua(_UNDERLINED_WARNINGS)

    def fix(self, title):
        self._choose("gra", title)

    def accept_first_name(self):
        return self._choose(":RastaserverNames<CR>", "Rename")

    def complete(self, word):
        """By default, Neovim inserts the first completion at once."""
        count = self.text().count(word)
        self.nvim.input("a<C-x><C-o>")
        eventually(lambda: self.text().count(word) > count)
        self.nvim.input("<Esc>")

    def status(self):
        return self.nvim.exec_lua("return require('rastaserver').status()")

    def wait_until_ready(self):
        eventually(self.status, lambda text: text.endswith(("CPU", "GPU")))

    def health(self):
        self.nvim.command("checkhealth rastaserver")
        eventually(lambda: self.nvim.current.buffer.options["filetype"] == "checkhealth")
        report = self.text()
        self.nvim.command("bwipeout!")
        return report

    def _choose(self, keys, beginning):
        self.nvim.exec_lua("Menu = nil")
        self.nvim.input(keys)
        titles = eventually(lambda: self.nvim.exec_lua("return Menu and Menu.titles"))
        matching = [title for title in titles if title.startswith(beginning)]
        assert matching, titles
        self.nvim.exec_lua("Menu.choose(...)", titles.index(matching[0]) + 1)
        return matching[0]
