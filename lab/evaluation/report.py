from typing import Any


def write_report(result: Any, manifest: Any, folder: Any) -> None:
    pass
