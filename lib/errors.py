"""The errors that sentlab reports as one message, without a traceback."""


class InputError(ValueError):
    """An argument, file or model that can't be used. The command exits with status 2."""


class MissingData(InputError):
    """A data set that can't be had. The message says where to get it and where to put it."""


class TrainingDiverged(RuntimeError):
    """The loss or its gradient stopped being a finite number."""
