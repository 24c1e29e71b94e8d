"""The errors that users can mend. Each is told in one line, with its cause and its remedy."""


class RecsqlError(Exception):
    """Something the user can put right. Only its subclasses are raised."""


class InputError(RecsqlError):
    """A file, argument or request that cannot be used as it is. Nothing was changed."""


class NotFoundError(RecsqlError):
    """A database, user, item or model that is not there."""


class BusyError(RecsqlError):
    """Another program holds the file. The same call may succeed later."""


class DamagedError(RecsqlError):
    """The file's contents are broken."""


class ResourceError(RecsqlError):
    """The machine lacks something: disk space, a permission, a library or a program."""


def first_line(error: object) -> str:
    """What a library's error says, to fit within a sentence."""
    return str(error).strip().partition("\n")[0].rstrip(".")
