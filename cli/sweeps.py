"""The command that runs an experiment."""

COMMANDS = ()
