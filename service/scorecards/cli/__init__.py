"""The command line."""

import typer

app = typer.Typer(add_completion=False, no_args_is_help=True)


@app.callback()
def _root() -> None:
    """How good is this model?"""


@app.command()
def serve(host: str = "127.0.0.1", port: int = 8000, workers: int = 1) -> None:
    """Run the service."""
    from scorecards import api

    api.serve(host, port, workers)


def main() -> None:
    app()
