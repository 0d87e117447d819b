import shutil
import warnings
from http import HTTPStatus
from pathlib import Path

import pytest
from real_model.local_ollama import REPOSITORY, LocalOllama

FOLDER = Path(__file__).parents[2] / "build" / "models"
REFUSALS = {HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND}


def download():
    """Only a refusal is a reason to skip. Any other trouble is a failure."""
    from huggingface_hub import snapshot_download

    try:
        return snapshot_download(
            REPOSITORY,
            local_dir=FOLDER / REPOSITORY.partition("/")[2],
            allow_patterns=["*.json", "*.safetensors", "merges.txt"],
            ignore_patterns=["onnx/*", "runs/*"],
        )
    except OSError as error:
        responses = (getattr(each, "response", None) for each in (error, error.__cause__))
        if not any(each is not None and each.status_code in REFUSALS for each in responses):
            raise
        reason = f"NO REAL MODEL WAS TESTED: the download of {REPOSITORY} was refused ({error})"
        warnings.warn(reason, stacklevel=1)
        pytest.skip(reason)


@pytest.fixture(scope="session")
def ollama():
    """A running server, with `url`, `model`, `stop()` and `start()`. Leave it running."""
    if not (program := shutil.which("ollama")):
        pytest.fail("These tests need `ollama` on PATH. See docs/providers.md.", pytrace=False)
    (home := FOLDER / "ollama").mkdir(parents=True, exist_ok=True)
    server = LocalOllama(program, home)
    try:
        server.start()
        if not server.has_model():
            server.create_model(download())
        yield server
    finally:
        server.stop()
