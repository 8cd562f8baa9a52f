"""nginx on loopback, with the configuration in the docs and a throwaway certificate."""

import os
import re
import shutil
import socket
import subprocess
from contextlib import suppress
from pathlib import Path

from tests.support.servers import HOST, _Server
from tests.support.site import ROOT

PROGRAM = shutil.which("nginx", path=f"{os.environ.get('PATH', os.defpath)}:/usr/sbin")
_TEMPORARY = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


class Nginx(_Server):
    """Set `upstreams` to the web processes' ports before entering."""

    upstreams: tuple[int, int]

    @property
    def url(self) -> str:
        return f"https://{HOST}:{self.port}"

    @property
    def certificate(self) -> Path:
        return self._folder / "fullchain.pem"

    def answers(self, status: int) -> list[str]:
        """For each finished request with this status, the upstream that was tried last."""
        lines = map(str.split, (self._folder / "access.log").read_text().splitlines())
        return [line[-1] for line in lines if line[3] == str(status)]

    def errors(self) -> list[str]:
        """The access log's lines for the answers from 500 up."""
        lines = (self._folder / "access.log").read_text().splitlines()
        return [line for line in lines if int(line.split()[3]) >= 500]

    def _prepare(self) -> None:
        self._folder.chmod(0o755)  # Started by root, its workers run as nobody.
        request = "openssl req -x509 -newkey rsa:2048 -nodes -days 1 -keyout key.pem"
        subject = f"-out fullchain.pem -subj /CN={HOST} -addext subjectAltName=IP:{HOST}"
        command = f"{request} {subject}".split()
        subprocess.run(command, cwd=self._folder, check=True, capture_output=True)
        [text] = re.findall(r"```nginx\n(.*?)```", (ROOT / "docs/deployment.md").read_text(), re.S)
        paths = "".join(f"{name}_temp_path {self._folder}/{name};" for name in _TEMPORARY)
        # Only addresses and paths differ from the docs.
        for theirs, ours in {
            "10.0.0.11:8000": f"{HOST}:{self.upstreams[0]}",
            "10.0.0.12:8000": f"{HOST}:{self.upstreams[1]}",
            "listen 443": f"listen {HOST}:{self.port}",
            "/etc/ssl/handrail": str(self._folder),
            "/var/log/nginx": str(self._folder),
            "http {": f"http {{ {paths}",
        }.items():
            if theirs not in text:
                raise RuntimeError(f"The configuration in the docs no longer has {theirs!r}.")
            text = text.replace(theirs, ours)
        (self._folder / "nginx.conf").write_text(text)

    def _command(self) -> list[str]:
        own = f"daemon off; pid {self._folder}/pid; error_log stderr;"
        return [str(PROGRAM), "-e", "stderr", "-c", str(self._folder / "nginx.conf"), "-g", own]

    def _answers(self) -> bool:
        with suppress(OSError), socket.create_connection((HOST, self.port), timeout=1):
            return True
        return False
