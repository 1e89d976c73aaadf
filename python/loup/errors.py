"""The exceptions of the package."""


class Error(Exception):
    """The base of loup's errors. Its message names the place and the cause."""


class InputError(Error, ValueError):
    """The input is bad. The call has changed nothing."""


class RunError(Error, RuntimeError):
    """Something has failed while running, such as a system that has blown up, or a full disk."""
