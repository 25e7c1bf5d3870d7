"""``pcl reproduce``: the paper's figures and tables, rerun."""

import dataclasses
from pathlib import Path
from typing import Annotated

import typer

from pcl_sim.cli.options.common import Json, Scheduler, Seed, jobs_option
from pcl_sim.cli.reports.output import note, print_json, progress_bar
from pcl_sim.paper.names import TITLES, chosen
from pcl_theory.problem.errors import InputValueError


def command(
    names: Annotated[
        list[str], typer.Argument(metavar="NAME...", help=f"all, or some of {', '.join(TITLES)}.")
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FOLDER", file_okay=False, help="Where the files go.")
    ] = Path("reproduction"),
    full: Annotated[
        bool, typer.Option("--full", help="The paper's whole protocol; table2 alone takes days on one core.")
    ] = False,
    letter: Annotated[
        Path | None, typer.Option(metavar="FILE", help="UCI's Letter Recognition as CSV, for table6.")
    ] = None,
    download: Annotated[bool, typer.Option("--download", help="Fetch Letter from OpenML instead.")] = False,
    seed: Seed = 0,
    jobs: Annotated[int | None, jobs_option("all cores")] = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """Rerun the paper's figures and tables, and say what reproduces.

    It writes figures, CSV files and report.md. `pcl reproduce all` takes a few minutes. Finished work is kept
    in the folder, so the same command resumes after an interruption. An experiment whose data are missing
    says how to get them, and the others still run.
    """
    wanted = chosen(names)
    if letter and download:
        raise InputValueError("give --letter or --download, not both")
    from pcl_sim.engine import on_scheduler
    from pcl_sim.paper import datasets, protocol
    from pcl_sim.paper.experiments import run_experiment
    from pcl_sim.paper.report import NOT_RUN, write_report
    from pcl_sim.paper.workbench import Workbench
    from pcl_theory.problem.checks import check_jobs

    jobs = -1 if jobs is None and scheduler is None else jobs
    check_jobs(jobs)
    rows = datasets.letter(letter) if "table6" in wanted and (letter or download) else None
    bench = Workbench(protocol.FULL if full else protocol.QUICK, output, seed, jobs, rows)
    sections = []
    with on_scheduler(scheduler):
        for name in wanted:
            with progress_bar(TITLES[name]) as progress:
                section = run_experiment(name, dataclasses.replace(bench, progress=progress))
            sections.append(section)
            if section.verdict == NOT_RUN and len(wanted) == 1:
                raise InputValueError(section.evidence)
            report = write_report(TITLES, sections, bench)
            if section.verdict == NOT_RUN:
                note(f"pcl: warning: {name} was not run: {section.evidence}")
            elif not as_json:
                print(f"{section.title}: {section.verdict}\n  {section.evidence}", flush=True)
    if as_json:
        fields = ("name", "title", "verdict", "evidence")
        found = [{field: getattr(section, field) for field in fields} for section in sections]
        setting = {"kind": "reproduction", "setting": bench.protocol.name, "seed": seed}
        print_json({**setting, "report": report, "experiments": found})
    note(f"wrote {report}")
