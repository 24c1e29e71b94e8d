"""Spells the library's options and methods as command-line flags and commands."""

import shlex

from recsql.messages.remedies import Wording

# A Python name normally becomes a flag or a command by replacing underscores with hyphens. These
# tables hold the exceptions.
FLAGS = {
    "cart": "--with",
    "goal": "--for",
    "job": "--for",
    "k": "-k",
    "n": "-n",
    "path": "--db",
    "timeout": "RECSQL_TIMEOUT",
}
# The flags that set an option to False.
OPPOSITES = {"day_first": "--month-first", "header": "--no-header"}
# The commands that are not named after their method.
COMMANDS = {
    "import_ratings": "import",
    "set_weights": "weights",
    "start_experiment": "experiment start",
    "stop_experiment": "experiment stop",
}


class ShellWording(Wording):
    def option(self, name: str, value: object) -> str:
        flag = FLAGS.get(name, f"--{name.replace('_', '-')}")
        if value is False:
            return OPPOSITES[name]
        if value is True or value is ...:
            return flag
        if isinstance(value, dict):
            value = [f"{key}={each}" for key, each in value.items()]
        values = value if isinstance(value, list) else [value]
        return " ".join(f"{flag} {_shell_quoted(each)}" for each in values)

    def call(self, method: str, *arguments: object, **options: object) -> str:
        words = [
            "recsql",
            COMMANDS.get(method, method.replace("_", "-")),
            *map(_shell_quoted, arguments),
        ]
        for name, value in options.items():
            words.append(self.option(name, value) + " ..." * (value is ...))
        return f"`{' '.join(words)}`"


def _shell_quoted(value: object) -> str:
    return "..." if value is ... else shlex.quote(str(value))
