"""The workflow's script keeps the branch `launch` equal to the build's."""

import shutil
import subprocess

from book_pages import ROOT


def test_the_branch_follows_the_folder_and_keeps_its_history(tmp_path):
    origin, clone = tmp_path / "origin", tmp_path / "clone"

    def git(folder, *arguments):
        author = ["-c", "user.name=test", "-c", "user.email=test@invalid"]
        command = ["git", "-C", folder, *author, *arguments]
        return subprocess.check_output(command, text=True).split()

    def push():
        subprocess.run([clone / ".github/push-notebooks"], check=True)

    git(tmp_path, "init", "--bare", "origin")
    git(tmp_path, "clone", "origin", "clone")
    shutil.copytree(ROOT / ".github", clone / ".github")
    shutil.copy(ROOT / ".gitignore", clone)
    git(clone, "add", ".")
    git(clone, "commit", "-m", "The book")
    push()
    assert git(origin, "branch") == []

    launch = clone / "_build/launch"
    launch.mkdir(parents=True)
    (launch / "01-a.ipynb").write_text("{}")
    push()
    (launch / "01-a.ipynb").rename(launch / "02-b.ipynb")
    push()
    push()
    assert git(origin, "ls-tree", "--name-only", "launch") == ["02-b.ipynb"]
    assert git(origin, "rev-list", "--count", "launch") == ["2"]
    assert git(clone, "status", "--short") == []
