"""The errors that users can mend."""


class RecsqlError(Exception):
    """Something the user can put right, told in one line with its cause and its remedy."""


class NotFoundError(RecsqlError):
    """A user, item or model that the database does not hold."""
