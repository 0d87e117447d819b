"""A real Ollama on loopback, serving a very small model."""

import os
import socket
import subprocess
import time

REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"
MODELFILE = '''FROM {weights}
TEMPLATE """{{{{ range .Messages }}}}<|im_start|>{{{{ .Role }}}}
{{{{ .Content }}}}<|im_end|>
{{{{ end }}}}<|im_start|>assistant
"""
PARAMETER stop <|im_end|>
'''
PATIENCE_SECONDS = 120


class LocalOllama:
    """`url` stays the same when it is stopped and started again."""

    model = "smollm2-135m"

    def __init__(self, program, folder):
        self._program, self._folder, self._process = program, folder, None
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._address = free.getsockname()
        host = "{}:{}".format(*self._address)
        self.url = f"http://{host}/v1"
        # Ollama writes a key pair to the home folder.
        self._environment = {
            **{name: value for name, value in os.environ.items() if not name.startswith("OLLAMA_")},
            "HOME": str(folder),
            "OLLAMA_HOST": host,
            "OLLAMA_MODELS": str(folder / "models"),
            "OLLAMA_NO_CLOUD": "1",
        }

    def start(self):
        if self._process:
            return
        log = self._folder / "server.log"
        with log.open("w") as output:
            self._process = subprocess.Popen(
                [self._program, "serve"], env=self._environment, stdout=output, stderr=output
            )
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self._run("list").returncode:
            if self._process.poll() is not None or time.monotonic() > deadline:
                self.stop()
                raise RuntimeError(f"Ollama did not start:\n{log.read_text()}")
            time.sleep(0.1)

    def stop(self):
        if process := self._process:
            self._process = None
            process.terminate()
            process.wait(PATIENCE_SECONDS)

    def has_model(self):
        return self._run("show", self.model).returncode == 0

    def create_model(self, weights):
        modelfile = self._folder / "Modelfile"
        modelfile.write_text(MODELFILE.format(weights=weights))
        result = self._run("create", self.model, "-q", "q8_0", "-f", modelfile)
        if result.returncode:
            raise RuntimeError(f"Ollama could not load {weights}:\n{result.stderr}")

    def _run(self, *arguments):
        return subprocess.run(
            [self._program, *arguments],
            env=self._environment,
            capture_output=True,
            text=True,
            timeout=PATIENCE_SECONDS,
        )
