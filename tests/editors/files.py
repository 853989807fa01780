"""Writing the settings and the stand-in programs that tests hand to an editor."""

import json
import shlex


def write_json(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value))


def write_program(path, script):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/bash\n{script}\n")
    path.chmod(0o755)


def quoted(path):
    return shlex.quote(str(path))
