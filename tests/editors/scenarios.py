"""What a student does, in any editor. In a source, `$0` is the cursor."""

import re
import time
from typing import NamedTuple

import pytest

from tests.editors.waiting import becomes, eventually


class Slip(NamedTuple):
    name: str
    source: str
    wrong: str
    right: str

    def with_word(self, word):
        return self.source.replace("$0", word)


PYTHON = Slip(
    "area.py",
    """\
def rectangle_area(width, height):
    area = width * $0
    return area


print(rectangle_area(3, 4))
""",
    "width",
    "height",
)
JAVA_AFTER_EMOJI = Slip(
    "Rectangle.java",
    """\
public class Rectangle {
    static int sum(int[][] grid, int height, int width) {
        int total = 0;
        for (int row = 0; row < height; row++) {
            for (int column = 0; column < width; /* 😀 größe */ $0++) {
                total += grid[row][column];
            }
        }
        return total;
    }
}
""",
    "row",
    "column",
)
R = Slip(
    "area.R",
    """\
rectangle_area <- function(width, height) {
  area <- width * $0
  return(area)
}

print(rectangle_area(3, 4))
""",
    "width",
    "height",
)
R_MARKDOWN = R._replace(
    name="report.Rmd",
    source=f"---\ntitle: Rectangles 😀\n---\n\nHow large is it?\n\n```{{r}}\n{R.source}```\n",
)
QUARTO = PYTHON._replace(name="report.qmd", source=f"How large is it?\n\n```{{python}}\n{PYTHON.source}```\n")
FURTHER = {
    "javascript": Slip(
        "grid.js",
        """\
function fill(grid, n, m) {
  for (let i = 0; i < n; i++) {
    for (let j = 0; j < m; $0++) {
      grid[i][j] = i * j;
    }
  }
}
""",
        "i",
        "j",
    ),
    "c": Slip(
        "grid.c",
        """\
void fill(int **grid, int n, int m) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < m; $0++) {
      grid[i][j] = i * j;
    }
  }
}
""",
        "i",
        "j",
    ),
    "go": Slip(
        "grid.go",
        """\
package main

func fill(grid [][]int, n, m int) {
    for i := 0; i < n; i++ {
        for j := 0; j < m; $0++ {
            grid[i][j] = i * j
        }
    }
}
""",
        "i",
        "j",
    ),
    "ruby": Slip(
        "grid.rb",
        """\
def show(grid, n, m)
  n.times do |i|
    m.times do |j|
      print grid[i][$0]
    end
  end
end
""",
        "i",
        "j",
    ),
    "php": Slip(
        "grid.php",
        """\
<?php
function fill($grid, $n, $m) {
  for ($i = 0; $i < $n; $i++) {
    for ($j = 0; $j < $m; $$0++) {
      $grid[$i][$j] = $i * $j;
    }
  }
  return $grid;
}
""",
        "i",
        "j",
    ),
}
# Each line ends in a word that a longer one starts with, or in a dot. An editor closes the braces itself.
TYPED_PROGRAMS = {
    "typed.py": """\
import os
import pick
import numpy as np
from math import pi
scores = [1, 2]
rate = 1.
def add(point, total):
    for score in scores:
        total += score
        total += point.xy
        total += point.x
    return tot
""",
    "Typed.java": """\
class Typed
    extends Str
{
int score, scores;
int add(int[] values, int total) {
total += score
    + values.length
    + scores;
String text = String.
    valueOf(total);
if (total > 0)
    return total;
else
    return score;
""",
    "typed.R": """\
scores <- c(1, 2)
score <- 2 * pi
total <- score
model <- total ~ .
rate <- 1.
cars2 <- cars
total <- sum
""",
}
_LINE_END_PAUSE_SECONDS = 0.7
_FIRST = [PYTHON, JAVA_AFTER_EMOJI, R, R_MARKDOWN, QUARTO]
every_slip = pytest.mark.parametrize("slip", _FIRST, ids=lambda slip: slip.name)


def without_cursor(source):
    """The text, and the cursor's line (from 1) with what precedes it there."""
    lines = source.partition("$0")[0].split("\n")
    return source.replace("$0", ""), len(lines), lines[-1]


class Scenarios:
    """A subclass provides the `editor` fixture."""

    @pytest.mark.parametrize("slip", [*_FIRST, *FURTHER.values()], ids=lambda slip: slip.name)
    def test_a_typed_wrong_variable_is_underlined_until_it_is_fixed(self, editor, slip):
        editor.open(slip.name, slip.source)
        editor.type(slip.wrong)
        becomes(editor.warnings, [slip.wrong])

        editor.fix(f"Change to `{slip.right}`")

        becomes(editor.text, slip.with_word(slip.right))
        becomes(editor.warnings, [])

    @every_slip
    def test_a_suggested_name_replaces_every_use(self, editor, slip):
        editor.open(slip.name, slip.with_word(f"$0{slip.right}"))

        old, new = re.findall(r"`(.+?)`", editor.accept_first_name())

        assert old == slip.right != new, (old, new)
        becomes(editor.text, re.sub(rf"\b{old}\b", new, slip.with_word(old)))

    @every_slip
    def test_a_completion_is_accepted(self, editor, slip):
        editor.open(slip.name, slip.source)
        editor.type(slip.right[:2])

        editor.complete(slip.right)

        becomes(editor.text, slip.with_word(slip.right))

    @pytest.mark.parametrize("name", TYPED_PROGRAMS)
    def test_a_program_typed_with_pauses_is_exactly_what_was_typed(self, editor, name):
        """Indentation and closing braces are the editor's own, so they are not compared."""

        def list_lines(text):
            return [stripped for line in text.splitlines() if (stripped := line.strip(" \t}"))]

        editor.open(name, "$0")
        editor.wait_until_ready()
        lines = list_lines(TYPED_PROGRAMS[name])
        for line in lines:
            editor.press_keys(line)
            time.sleep(_LINE_END_PAUSE_SECONDS)
            editor.press_keys("\n")
        editor.press_keys("42")
        text = eventually(editor.text, lambda text: "42" in text)
        assert list_lines(text) == [*lines, "42"]
