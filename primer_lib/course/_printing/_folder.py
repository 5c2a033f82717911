"""A folder of PDF files, in which a reader's annotations are never replaced."""

import hashlib
import json
from pathlib import Path

from primer_lib.course._files import write_whole


class Folder:
    """Keeps the digest of each file that it writes, to know it again."""

    def __init__(self, path: Path) -> None:
        self.path, self._record = path, path / ".written.json"
        self._digests: dict[str, str] = {}
        if self._record.exists():
            self._digests = json.loads(self._record.read_bytes())

    def write(self, name: str, content: bytes) -> bool:
        """Write the file and return True, unless it would replace work."""
        file = self.path / name
        if file.exists() and _digest(file.read_bytes()) != self._digests.get(
            name
        ):
            return False
        self.path.mkdir(parents=True, exist_ok=True)
        write_whole(file, content)
        self._digests[name] = _digest(content)
        write_whole(self._record, json.dumps(self._digests, indent=1))
        return True


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
