"""`rastaserver review`."""

from pathlib import Path
from typing import Annotated

import typer

from rastaserver.cli.options import DeviceOption, EncodingOption, ModelOption

ClassArgument = Annotated[
    Path,
    typer.Argument(
        metavar="DIR", help="A folder or zip with a file or folder for each student.", show_default=False
    ),
]
StarterOption = Annotated[Path | None, typer.Option(help="The provided code, which then counts for nothing.")]


def review(
    path: ClassArgument,
    starter: StarterOption = None,
    out: Annotated[Path, typer.Option("--out", "-o", help="The folder for the report.")] = Path(
        "rastaserver-review"
    ),
    clusters: Annotated[
        int | None, typer.Option("--clusters", "-k", min=1, help="How many. Otherwise, by the elbow method.")
    ] = None,
    feedback: Annotated[
        list[Path] | None, typer.Option(help="A feedback file to start from. May be repeated.")
    ] = None,
    names: Annotated[
        bool, typer.Option("--names", help="Look for unclear names too, which is slower.")
    ] = False,
    min_confidence: Annotated[
        float | None, typer.Option(min=0, max=1, help="Of the findings that are shown.")
    ] = None,
    umap: Annotated[bool, typer.Option("--umap", help="Lay out the map with UMAP instead of PCA.")] = False,
    ray: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Send the submissions to your own Ray cluster.")
    ] = None,
    encoding: EncodingOption = None,
    model: ModelOption = None,
    device: DeviceOption = "auto",
) -> None:
    """Rank and cluster a class's submissions, in a report where you can write feedback."""
    from rastaserver.classroom.extras import require_extra

    require_extra("classroom", "`rastaserver review`")
    if umap:
        require_extra("umap", "--umap")
    if ray:
        require_extra("ray", "--ray")

    from model_export.terminal import terminal_progress
    from rastaserver.classroom.comments.file import read_comments
    from rastaserver.classroom.review.approaches import find_approaches
    from rastaserver.classroom.review.assessing import assess_class, on_this_machine
    from rastaserver.classroom.review.assessment import Assignment
    from rastaserver.classroom.review.ray_cluster import on_ray
    from rastaserver.classroom.review.report import PAGE, Review, write_review
    from rastaserver.classroom.starter import starter_programs
    from rastaserver.classroom.submissions import read_class
    from rastaserver.model.store import obtain_bundle
    from rastaserver.settings import Settings

    comments = read_comments(feedback or [])
    course = read_class(path, starter, skip=[out], encoding=encoding)
    assignment = Assignment(
        tuple(program.document for program in starter_programs(course.starter)),
        Settings(unclear_name=names, min_confidence=min_confidence),
    )
    with terminal_progress() as progress:
        bundle = obtain_bundle(model, progress)
        run = on_ray(ray, bundle, model, device) if ray else on_this_machine(bundle, device)
        assessments = assess_class(course.submissions, assignment, bundle, run, out / ".cache", progress)
        progress("Clustering", None)
        approaches = find_approaches([each.structure for each in assessments], clusters, umap)
        write_review(Review(path, course, assessments, approaches), comments, out)
    print(f"Submissions: {len(assessments)}. Clusters: {len(approaches.clusters)}.")
    if course.notes:
        print(f"Notes on which files were taken: {len(course.notes)}. See the report's Files tab.")
    print(f"Open {out / PAGE}")
