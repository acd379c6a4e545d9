"""The errors that users are meant to read."""


class StreamerError(Exception):
    """Something the user can put right. The message is a sentence that names the cause."""


class RefusedError(StreamerError):
    """One record cannot be accepted.

    `cause` is the same for every record with this fault, so refusals can be counted by it.
    The message adds the offending value, where there is one.
    """

    def __init__(self, cause: str, detail: str = "") -> None:
        super().__init__(f"{cause} ({detail})" if detail else cause)
        self.cause = cause


class RegistryAwayError(StreamerError):
    """The schema registry gave no answer that says what a record holds. Trying again may work."""
