"""docs/commands.md is made from the command line itself. `python -m tests.docs.test_reference` writes it anew."""

from pathlib import Path

import typer

from pictaxa.cli import app

PAGE = Path(__file__).parents[2] / "docs" / "commands.md"
INTRODUCTION = """# Commands

Generated from `pictaxa COMMAND --help` by `make reference`.

- Results go to standard output or to `-o FILE`; progress and notes go to standard error.
- Paths in results are relative to the folder, with `/`. Files are UTF-8. A CSV cell that a spreadsheet would run as a
  formula gets a leading apostrophe.
- The exit status is 0 when done, skipped photos included; 1 when you can mend something, and the message says how; and
  2 on wrong usage.
- To make the catalog forget the remembered globs, or a file, give the option an empty value: `--exclude ""`.
"""


def reference():
    commands = typer.main.get_command(app).commands
    options = {}
    for name, command in commands.items():
        context = command.make_context(name, [], resilient_parsing=True)
        records = (one.get_help_record(context) for one in command.params if one.param_type_name == "option")
        options[name] = [record for record in records if record]
    shared = [record for record in options["list"] if record in options["index"]]
    parts = [INTRODUCTION, "## Options of every command that takes a folder\n", table(shared)]
    for name, command in commands.items():
        arguments = [one.metavar for one in command.params if one.param_type_name == "argument"]
        own = [record for record in options[name] if record not in shared]
        parts += [f"## {' '.join([name, *arguments])}\n", f"{command.help}\n", *([table(own)] if own else [])]
    return "\n".join(parts)


def table(records):
    cells = [[" ".join(text.split()).replace("|", r"\|") for text in record] for record in records]
    return "| Option | Meaning |\n|---|---|\n" + "".join(f"| `{option}` | {meaning} |\n" for option, meaning in cells)


def test_the_reference_is_up_to_date():
    assert PAGE.read_text(encoding="utf-8") == reference(), "run: make reference"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
