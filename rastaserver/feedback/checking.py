"""Finding everything in a document, a window at a time, for the server, the CLI and the benchmarks."""

from collections.abc import Iterable
from contextlib import suppress
from functools import partial

from model_export.errors import UserError
from rastaserver.feedback import unclear_name, unusual_code, wrong_variable
from rastaserver.feedback.calibration import calibration_of
from rastaserver.feedback.finding import Finding
from rastaserver.feedback.ignoring import Ignores
from rastaserver.feedback.reading import Reading
from rastaserver.languages.evidence import Evidence
from rastaserver.languages.program import Program, analyse
from rastaserver.languages.windows import Window
from rastaserver.model.model import Model
from rastaserver.settings import Settings
from rastaserver.text.document import Document, Span
from rastaserver.text.source import Source

RULES = (wrong_variable.RULE, unusual_code.RULE, unclear_name.RULE)
FILES_READ_AHEAD = 48


def check(model: Model, source: Source, settings: Settings) -> list[Finding]:
    findings = []
    for document in source.documents:
        checking = Checking(model, analyse(document), settings)
        while not checking.is_done:
            checking.step()
        findings += checking.findings()
    return sorted(findings, key=lambda finding: finding.start)


def read_ahead(model: Model, documents: Iterable[Document]) -> None:
    """On a GPU, reads the windows of these documents in large batches, which `check` then finds cached."""
    windows: list[Window] = []
    for document in documents if model.gains_from_batches else ():
        with suppress(UserError):  # `check` reports it.
            program = analyse(document)
            windows += [model.form.window(program, body) for body in model.form.cut(program)]
    model.read_ahead(windows)


class Checking:
    """Slips come first, in the windows nearest to `focus`; then names. An aborted step can be retried."""

    def __init__(self, model: Model, program: Program, settings: Settings, focus: int = 0) -> None:
        self.program, self._model, self._settings = program, model, settings
        self._evidence, self._ignores = Evidence(program), Ignores(program)
        self._calibrations = {
            rule.code: calibration_of(model, program.language.name, rule.code, settings.min_confidence)
            for rule in RULES
        }
        at = program.token_index(focus)
        bodies = sorted(model.form.cut(program), key=lambda body: -max(body.start - at, at - body.stop + 1))
        self._unread = bodies if settings.wrong_variable or settings.unusual_code else []
        self._hints = unclear_name.Hints(model, program, settings, self._calibrations[unclear_name.RULE.code])
        self._names_unread = list(bodies) if self._hints.is_wanted else []
        self._candidates: list[Finding] = []
        self._reading = partial(Reading, model, program, evidence=self._evidence)

    @property
    def is_done(self) -> bool:
        return not (self._unread or self._names_unread or self._hints.is_pending)

    def step(self) -> Span | None:
        """The part of the text whose slips are now known, if this step looked for slips."""
        if self._unread:
            body = self._unread[-1]
            reading = self._reading(body)
            self._candidates += [
                finding
                for module in (wrong_variable, unusual_code)
                if self._settings.shows(module.RULE.code)
                for finding in module.find(reading, self._calibrations[module.RULE.code])
            ]
            self._unread.pop()
            return Span(self.program.tokens[body.start].start, self.program.tokens[body.stop - 1].end)
        if self._names_unread:
            self._hints.screen(self._reading(self._names_unread[-1]))
            self._names_unread.pop()
        else:
            self._candidates += self._hints.examine_next()
        return None

    def findings(self, heed_ignores: bool = True) -> list[Finding]:
        """What is to be shown of what has been found so far."""
        confident = (f for f in self._candidates if f.confidence >= self._calibrations[f.rule.code].threshold)
        # An ignored finding still stands for its cause, so that ignoring it brings up no other.
        chosen = one_for_each_cause(confident, across_codes=self._settings.min_confidence != 0)
        shown = [finding for finding in chosen if not (heed_ignores and self._ignores.silences(finding))]
        hints = [finding for finding in shown if finding.rule is unclear_name.RULE]
        surplus = set(hints[unclear_name.MOST_IN_A_FILE :])
        return sorted((finding for finding in shown if finding not in surplus), key=lambda f: f.start)


def one_for_each_cause(findings: Iterable[Finding], across_codes: bool = True) -> list[Finding]:
    """The gravest and then the most confident finding wins, and the result is in that order."""
    chosen = []
    explained: set[tuple[str, str]] = set()
    for finding in sorted(findings, key=lambda f: (RULES.index(f.rule), -f.score, f.start)):
        causes = {("" if across_codes else finding.rule.code, cause) for cause in finding.causes}
        if not causes & explained:
            chosen.append(finding)
            explained |= causes
    return chosen
