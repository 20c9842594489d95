"""`slgui doctor`."""

import typer

app = typer.Typer()


@app.command()
def doctor() -> None:
    """Report on this installation. The exit status is 1 if something is wrong with it."""
    from slgui.app.installation.doctor import examine, report

    findings = examine()
    print(report(findings))
    raise typer.Exit(int(any(finding.verdict == "problem" for finding in findings)))
