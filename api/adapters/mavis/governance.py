"""What an institution expects of each agent, kept in governance.json."""

from collections.abc import Mapping
from pathlib import Path

from townsfolk.adapters.mavis.checkpoints import write_json
from townsfolk.components.validation import validate
from townsfolk.ecs import Problem, TownsfolkError
from townsfolk.ecs.reprs import short_repr
from townsfolk.worlds.files import read_document
from townsfolk.worlds.readers.mavis_files import GovernanceFile


@short_repr
class Governance:
    """A game that is given this takes up each change at its next step, as an intervention."""

    def __init__(self, path: str | Path | None = None) -> None:
        self.path = path
        #: The content of the file.
        self.data: dict[str, dict[str, dict[str, float]]] = {"roles": {}}
        if path and Path(path).exists():
            self.load(path)

    def load(self, path: str | Path) -> None:
        document = read_document(Path(path))
        roles = validate(GovernanceFile, document, str(path)).roles
        self.path, self.data = path, document | {"roles": roles}

    def save(self, path: str | Path | None = None) -> None:
        if not (path := path or self.path):
            raise TownsfolkError(Problem("there is no file to save to", "path"))
        write_json(Path(path), self.data)

    def get_constraints(self, agent_name: str) -> dict[str, float]:
        return dict(self.data["roles"].get(agent_name, {}))

    def all_constraints(self) -> dict[str, dict[str, float]]:
        return {name: dict(weights) for name, weights in self.data["roles"].items()}

    def set_constraints(self, agent_name: str, goals: Mapping[str, float]) -> None:
        """Replace an agent's constraints, and save them if there is a file."""
        self.data["roles"] |= validate(GovernanceFile, {"roles": {agent_name: goals}}).roles
        if self.path:
            self.save()
