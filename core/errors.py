"""The one error that users are meant to see."""


class InputError(Exception):
    """Something the user gave cannot be used. The message is one line that names the cause."""


def first_line(error: BaseException) -> str:
    """A library's complaint, short enough to end one of our sentences."""
    text = error.strerror if isinstance(error, OSError) and error.strerror else str(error)
    return (text.strip() or type(error).__name__).splitlines()[0].rstrip(".")
