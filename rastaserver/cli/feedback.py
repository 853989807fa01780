"""`rastaserver feedback`."""

from pathlib import Path
from typing import Annotated

import typer

from rastaserver.cli.options import EncodingOption
from rastaserver.cli.review import ClassArgument, StarterOption

_MOST_LISTED = 20


def feedback(
    files: Annotated[
        list[Path],
        typer.Argument(metavar="FILE...", help="Feedback exported from a review.", show_default=False),
    ],
    path: ClassArgument,
    starter: StarterOption = None,
    out: Annotated[Path, typer.Option("--out", "-o", help="The folder for the results.")] = Path(
        "rastaserver-feedback"
    ),
    hints: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write hints that a course can ship to editors.")
    ] = None,
    quiz: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Also write an HTML quiz on students' anonymised code."),
    ] = None,
    share_code: Annotated[
        bool, typer.Option("--share-code", help="Show students the code that each comment was written for.")
    ] = False,
    encoding: EncodingOption = None,
) -> None:
    """Give each student the comments that apply to their code, and write a gradebook."""
    from model_export.errors import UserError
    from model_export.terminal import terminal_progress
    from rastaserver.classroom.comments.file import read_comments
    from rastaserver.classroom.comments.handouts import GRADEBOOK, NEEDS_A_LOOK, STUDENTS, write_handouts
    from rastaserver.classroom.comments.hints import write_hints
    from rastaserver.classroom.comments.privacy import Censor
    from rastaserver.classroom.comments.spreading import spread
    from rastaserver.classroom.extras import require_extra
    from rastaserver.classroom.submissions import read_class

    if quiz:
        require_extra("classroom", "--quiz")
    for output in (hints, quiz):
        if output and output.resolve() in {file.resolve() for file in files}:
            raise UserError(f"{output} holds your feedback, and would be overwritten. Choose another name.")
    comments = read_comments(files)
    course = read_class(path, starter, skip=[out], encoding=encoding)
    censor = Censor(course.submissions, comments)
    with terminal_progress() as progress:
        deliveries = spread(comments, course, progress)
    written = write_handouts(deliveries, censor, out, share_code)

    reached = sum(bool(delivery.matches) for delivery in deliveries)
    print(f"{reached} of {len(deliveries)} students have feedback: {out / STUDENTS}, {out / GRADEBOOK}")
    if concerns := [f"{d.submission.student}: {'; '.join(d.concerns)}" for d in deliveries if d.concerns]:
        print(f"Needing a look: {len(concerns)}, all listed in {out / NEEDS_A_LOOK}")
        print(*(f"  {concern}" for concern in concerns[:_MOST_LISTED]), sep="\n")
    used = {match.comment.id for delivery in deliveries for match in delivery.matches}
    if unused := [comment.id for comment in comments if comment.id not in used]:
        print(f"Comments that reached nobody here: {', '.join(unused)}")
    if written.censored:
        print(f"Another student's name or code was withheld from comments: {', '.join(written.censored)}")
    for kept in written.kept:
        print(f"Kept your edits to {kept}. The new version is {kept}.new")
    if hints:
        print(f"Hints in {hints}: {write_hints(hints, comments, course.starter, censor)}")
    if quiz:
        from rastaserver.classroom.comments.quiz import write_quiz

        print(f"Questions in {quiz}: {write_quiz(quiz, comments, course, censor)}")
