"""Build one page by itself: python -m tools.preview book/PART/PAGE.md."""

import argparse
import subprocess
import sys
from pathlib import Path

import yaml

# A table of contents needs a root, and this page has no cells to run.
ROOT = "book/notation"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("page", type=Path)
    source = parser.parse_args().page
    if not source.is_file():
        parser.error(f"there is no page {source}")
    page = source.with_suffix("").as_posix()
    folder = Path("_build/preview", source.stem).resolve()
    folder.mkdir(parents=True, exist_ok=True)

    toc: dict[str, object] = {"format": "jb-book", "root": ROOT}
    if page != ROOT:
        toc["parts"] = [{"numbered": 2, "chapters": [{"file": page}]}]
    config = yaml.safe_load(Path("_config.yml").read_text("utf8"))
    config["sphinx"]["local_extensions"] = {
        name: str(Path(path).resolve())
        for name, path in config["sphinx"]["local_extensions"].items()
    }
    for name, content in {"toc.yml": toc, "config.yml": config}.items():
        (folder / name).write_text(yaml.safe_dump(content), "utf8")

    command = [str(Path(sys.executable).with_name("jupyter-book")), "build"]
    command += [".", "-W", "--keep-going", "--all", "-q"]
    command += ["--toc", str(folder / "toc.yml")]
    command += ["--config", str(folder / "config.yml")]
    command += ["--path-output", str(folder)]
    status = subprocess.run(command, stdout=subprocess.DEVNULL).returncode
    if status == 0:
        print(f"Open {folder / '_build/html' / page}.html")
    return status


if __name__ == "__main__":
    sys.exit(main())
