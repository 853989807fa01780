"""Downloading and building in a process of its own, so that the caller is left with none of its memory."""

import subprocess
import sys
import tempfile
from pathlib import Path

import msgspec

from model_export.backbone import Backbone
from model_export.bundle import Precision
from model_export.errors import UserError
from model_export.progress import Progress


class Order(msgspec.Struct, frozen=True, kw_only=True):
    backbone: Backbone
    destination: str
    name: str
    adapters: str | None
    thresholds: str | None
    precisions: tuple[Precision, ...]


class _Report(msgspec.Struct, frozen=True):
    message: str
    fraction: float | None = None
    failed: bool = False


def build_in_subprocess(order: Order, progress: Progress) -> None:
    # -P keeps the working folder, which may hold a student's random.py, off the import path.
    command = [sys.executable, "-P", "-m", __name__]
    failure = None
    with (
        tempfile.TemporaryFile() as errors,
        subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        ) as worker,
    ):
        assert worker.stdin is not None and worker.stdout is not None
        try:
            with worker.stdin:
                worker.stdin.write(msgspec.json.encode(order))
            for line in worker.stdout:
                if not line.startswith(b'{"message"'):
                    continue
                report = msgspec.json.decode(line, type=_Report)
                if report.failed:
                    failure = report.message
                else:
                    progress(report.message, report.fraction)
        except BaseException:
            worker.kill()
            raise
        if worker.wait() != 0:
            errors.seek(0)
            last_words = errors.read().decode(errors="replace").strip().rpartition("\n")[2]
            raise UserError(
                failure
                or f"The build stopped with status {worker.returncode} ({last_words or 'no message'}). "
                "If memory was short, close other programs; then run `rastaserver model fetch`."
            )


def _main() -> int:
    from model_export.build import build_from_backbone

    order = msgspec.json.decode(sys.stdin.buffer.read(), type=Order)
    last = None

    def send(report: _Report) -> None:
        # If the caller has died this raises, which ends the build and removes its files.
        sys.stdout.buffer.write(msgspec.json.encode(report) + b"\n")
        sys.stdout.buffer.flush()

    def progress(message: str, fraction: float | None) -> None:
        nonlocal last
        report = _Report(message, None if fraction is None else round(fraction, 2))
        if report != last:
            last = report
            send(report)

    try:
        build_from_backbone(
            Path(order.destination),
            Path(order.adapters) if order.adapters else None,
            Path(order.thresholds) if order.thresholds else None,
            name=order.name,
            precisions=order.precisions,
            progress=progress,
            pinned=order.backbone,
        )
    except UserError as error:
        send(_Report(str(error), failed=True))
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(_main())
