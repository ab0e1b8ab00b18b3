"""`evaluate`."""

from pathlib import Path
from typing import Annotated

from pictaxa.cli.shared import Directory, ModelFile, Opening, Output, Seed, command, not_together, option
from pictaxa.progress import log


@command
def evaluate(
    folder: Directory,
    opened: Opening,
    show: Output,
    model: ModelFile = None,
    recipe: Annotated[list[str] | None, option("A recipe to test. Repeat it to compare.", metavar="R")] = None,
    train: Annotated[Path | None, option("Learn from this folder first.", metavar="DIR")] = None,
    train_labels: Annotated[str | None, option("The labels of --train.", metavar="SOURCE")] = None,
    train_catalog: Annotated[Path | None, option("The catalog of --train.", metavar="FILE")] = None,
    report: Annotated[Path | None, option("Also write a page with plots and mistakes.", metavar="FILE.html")] = None,
    seed: Seed = 0,
) -> None:
    """Measure a model or recipes against a folder's labels, which are not stored.

    With neither --model nor --train, it cross-validates and keeps each observation together.
    """
    from pictaxa.pages import check_page

    not_together(model=model, recipe=recipe)
    not_together(model=model, train=train)
    if report:
        check_page(report)
    teacher = opened(train, catalog=train_catalog, labels=train_labels, facts=None) if train else None
    evaluation = opened(folder).evaluate(model, recipe=recipe or "default", train=teacher, seed=seed)
    show(evaluation)
    if report:
        from pictaxa.export.report import write_report

        write_report(evaluation, report)
        log.info(f"Wrote {report}.")
