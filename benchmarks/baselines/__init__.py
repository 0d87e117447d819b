"""The model of model.md, one agent at a time on Mesa and on esper, and as arrays on numpy."""
