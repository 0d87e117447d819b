"""Every input that a simulation takes without being taught."""

from townsfolk import (
    answers,
    bargains,
    changes,
    conversations,
    governance,
    hooks,
    news,
    society,
    space,
    tuning,
)

_MODULES = (
    tuning,
    changes,
    answers,
    conversations,
    bargains,
    governance,
    news,
    society,
    space,
    hooks,
)
INPUTS = [kind for module in _MODULES for kind in module.BUILT_IN]
