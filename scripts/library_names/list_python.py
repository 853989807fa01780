"""Print the public names of Python's modules and common types, in the format of `languages/library.py`.

`uv run --with numpy --with pandas --with matplotlib scripts/library_names/list_python.py`
"""

import builtins
import importlib
import sys
from types import ModuleType

MODULES = """abc argparse array asyncio bisect calendar cmath collections collections.abc contextlib copy csv
dataclasses datetime decimal enum fractions functools glob hashlib heapq io itertools json logging math
operator os os.path pathlib pickle pprint queue random re shutil socket sqlite3 statistics string subprocess
sys textwrap threading time tkinter turtle typing unittest unittest.mock warnings
matplotlib matplotlib.pyplot numpy numpy.linalg numpy.random pandas"""
MODULES_WITHOUT_MEMBERS = "cv2 flask networkx PIL pygame pytest requests scipy seaborn sklearn sympy torch"
TYPES = """str list dict set tuple int float collections.deque collections.Counter datetime.datetime
io.TextIOWrapper pathlib.Path re.Match re.Pattern turtle.Turtle unittest.TestCase numpy.ndarray
pandas.DataFrame pandas.Series"""


def list_public_names(owner: object) -> list[str]:
    names = getattr(owner, "__all__", dir(owner)) if isinstance(owner, ModuleType) else dir(owner)
    return sorted({name for name in names if not name.startswith("_")})


def main() -> None:
    listed = MODULES.split()
    for name in sorted({*listed, *MODULES_WITHOUT_MEMBERS.split(), *sys.stdlib_module_names}):
        if name in listed:
            submodules = [each.rpartition(".")[2] for each in listed if each.rpartition(".")[0] == name]
            print("module", name, *sorted({*list_public_names(importlib.import_module(name)), *submodules}))
        elif not name.startswith("_"):
            print("module", name)
    for name in TYPES.split():
        module, _, attribute = name.rpartition(".")
        owner = getattr(importlib.import_module(module) if module else builtins, attribute)
        print("type", name, *list_public_names(owner))


if __name__ == "__main__":
    main()
