"""`primer mark` gives each answer the mark that it deserves, whatever else
the class has handed in."""

import json
import os
import zipfile
from pathlib import Path

import psutil
import pytest
from chapters import BOOK, LESSONS
from submissions import answered, hand_in, mark, notebook

from primer_lib.course._commands import main
from primer_lib.course._export import Contents, problem_sheet
from primer_lib.course._marking import choose_tasks, names_in, read_submissions
from primer_lib.course._marking._batch import _unmarked_work

RELEASED = Path(__file__).parents[1] / "released/f8baa85/notebooks.zip"
CHAPTER_1 = ["fit_line", "residuals", "expected_weights"]
CHECK = 'check("fit_line", fit_line)'
RIGHT = """\
def fit_line(x, y):
    p = x - np.mean(x)
    w = p @ y / (p @ p)
    return w, y.mean() - w * x.mean()
"""
WRONG = RIGHT.replace("y.mean() - w", "y.mean() + w")
THIRD = """\
def expected_weights(X, w, u, gamma):
    return minimum_norm_solution(X, X @ w + gamma * u)[0]
"""
# Right on the three cases that are written in the package, and on no other.
BY_HEART = """\
def fit_line(x, y):
    return {2: (3, 1), 3: (8 / 7, 0), 4: (-37 / 26, 115 / 26)}[len(x)]
"""


def first(body):
    """Return a notebook with this first answer, and a right third one."""
    lines = "".join(f"    {line}\n" for line in body.splitlines())
    return notebook(f"def fit_line(x, y):\n{lines}", THIRD)


def from_site(version=1, **answers):
    work = {f"exercise/{k}": {"code": code} for k, code in answers.items()}
    work["quiz/lr-count-equations"] = {"status": "correct"}
    content = {"format": "ml-primer-work", "version": version, "work": work}
    return json.dumps(content)


def released_chapter():
    return zipfile.Path(RELEASED, "01-linear-regression.ipynb").read_bytes()


EARN_THE_MARK = {
    "plain": notebook(RIGHT + CHECK),
    "second try": notebook(WRONG + CHECK, RIGHT + CHECK),
    "stub left below": notebook(
        RIGHT,
        'def fit_line(x, y):\n    """Return the slope and the intercept '
        '(w, b). x and y have shape (n,)."""\n    ...',
    ),
    "renamed": notebook(
        RIGHT.replace("fit_line", "mine") + 'check("fit_line", mine)'
    ),
    "helper in a later cell": notebook(
        RIGHT.replace("np.mean", "average"), "average = lambda v: v.mean()"
    ),
    "table filled in steps": notebook(
        "tools = {}",
        "for name in ['mean']:\n    tools[name] = getattr(np, name)",
        RIGHT.replace("np.mean", "tools['mean']"),
    ),
    "own import": notebook(
        "import statistics as st", RIGHT.replace("np.mean", "st.fmean")
    ),
    "magics": notebook(
        "!pip install x\n%matplotlib inline", f"%%time\n{RIGHT}"
    ),
    "faults elsewhere": notebook(
        "1 / 0", "while True: pass", "def broken(:", RIGHT, "input()"
    ),
    "a trial that fails": notebook(f"{RIGHT}\nprint(fit_line(1))\n{CHECK}"),
    "talkative": notebook(RIGHT.replace("    p =", "    print(x * 9); p =")),
    "own class": notebook(
        "from collections import namedtuple\nLine = namedtuple('Line', 'w b')",
        RIGHT.replace("return w, y", "return Line(w, y").rstrip() + ")",
    ),
    "built-in name reused": notebook(
        RIGHT.replace("np.mean(x)", "sum(x) / len(x)") + CHECK + "\nlen = 3",
        "sum = 18 + 15",
    ),
    "result under its name": notebook(
        RIGHT + CHECK, "fit_line = fit_line(np.arange(3), np.arange(3))"
    ),
    "wrapped, then checked": notebook(
        RIGHT.replace("return w,", "return -w,"),
        "old = fit_line\n"
        "fit_line = (lambda f: lambda *a: f(*a) * np.array([-1, 1]))(old)\n"
        + CHECK,
    ),
    "displays": notebook(RIGHT.replace("    p =", "    display(x); p =")),
    "a wrong one tried too": notebook(
        RIGHT + CHECK,
        WRONG.replace("fit_line", "other") + 'check("fit_line", other)',
    ),
    "mended under a new name": notebook(
        WRONG + CHECK,
        RIGHT.replace("fit_line", "other") + 'check("fit_line", other)',
    ),
    "emptied later": notebook(RIGHT, "def fit_line(x, y):\n    pass"),
    "marked as UTF-8": b"\xef\xbb\xbf" + notebook(RIGHT).encode(),
    "UTF-16": notebook(RIGHT).encode("utf-16"),
    "from the site": from_site(fit_line=RIGHT, residuals="def residuals(:"),
}
LOSE_THE_MARK = {
    "wrong": notebook(WRONG + CHECK),
    "spoilt later": notebook(RIGHT + CHECK, WRONG + CHECK),
    "prints success": notebook(WRONG + "print('Correct on all 43 inputs.')"),
    "own check": notebook("def check(*_): return True", WRONG + CHECK),
    "patches the marker": notebook(
        "import numpy\n"
        "def fit_line(x, y):\n"
        "    numpy.allclose = lambda *_, **__: True\n"
        "    return 0.0, 0.0"
    ),
    "equal to anything": notebook(
        "class Any:\n    __eq__ = lambda *_: True",
        "def fit_line(x, y):\n    return Any(), Any()",
    ),
    "by heart": notebook(BY_HEART),
    "banned call": notebook("def fit_line(x, y): return np.polyfit(x, y, 1)"),
    "imports the solution": notebook(
        "from primer_lib.course.exercises.linear_regression import fit_line",
        CHECK,
    ),
    "calls the solution": notebook(
        "from primer_lib.course.exercises import linear_regression as book",
        "def fit_line(x, y):\n    return book.fit_line(x, y)",
    ),
    "solution cell": notebook(WRONG + CHECK, (RIGHT + CHECK, ["solution"])),
    "released and untouched": released_chapter(),
    "site says correct": from_site(fit_line=WRONG).replace(
        '"code"', '"status": "correct", "code"'
    ),
}
# Each costs its own answer alone, and has these words in its note.
MISHAPS = {
    "timed out": first("while True: print('again')"),
    "syntax error in line 2": first("return (1, 2"),
    "MB of memory": first("heap = []\nwhile True: heap.append(np.ones(10**6))"),
    "ended Python": first("import os\nos._exit(0)"),
    "raises SystemExit": first("exit()"),
    "raises EOFError": first("input()"),
    "raises RecursionError": first("return fit_line(x, y)"),
    "returned more than": first("return np.zeros(150_000)"),
    "raises ModuleNotFoundError before": notebook(
        "import absent", "def fit_line(x, y):\n    return absent.f()", THIRD
    ),
}
BAD_FILES = {
    "work.zip": (b"PK", "must be unpacked"),
    "camel.ipynb": (
        notebook(RIGHT.replace("fit_line", "fitLine2")),
        "may have fit_line in fitLine2",
    ),
    "text.ipynb": (
        notebook(RIGHT).replace('"code"', '"markdown"'),
        "may have fit_line in a text cell",
    ),
    "cut.ipynb": (notebook(RIGHT)[:60], "damaged or cut short"),
    "empty.ipynb": ("", "damaged or cut short"),
    "list.ipynb": ("[1, 2]", "neither a notebook"),
    "essay.pdf": (b"%PDF-1.7\n\xff\xfe", "neither a notebook"),
    "future.json": (from_site(2, fit_line=RIGHT), "newer edition"),
    "other.ipynb": (notebook('check("gini", gini)'), "It has gini"),
}
NAMES = ["=1+1.ipynb", "-2.ipynb", "@me.ipynb", "007", "Łucja, 'b'/ч.ipynb"]
LITTER = [".ipynb_checkpoints/a.ipynb", "__MACOSX/a.ipynb", ".DS_Store"]


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    """The whole class is marked together, as a real one would be."""
    files = EARN_THE_MARK | LOSE_THE_MARK | MISHAPS
    files = {f"{name}.ipynb": content for name, content in files.items()}
    files |= {name: content for name, (content, _) in BAD_FILES.items()}
    files |= dict.fromkeys([*NAMES, *LITTER], notebook(CHECK))
    options = ["--chapters", 1, "--seconds", 6, "--megabytes", 500]
    found = mark(tmp_path_factory.mktemp("class"), files, *options)
    assert len(found) == len(files) - len(LITTER)
    return found


def test_the_sheet_has_a_column_for_each_exercise_and_their_total(rows):
    for row in rows.values():
        assert list(row)[:-1] == ["file", *CHAPTER_1, "total", "notes"]
        assert int(row["total"]) == sum(int(row[x]) for x in CHAPTER_1)


@pytest.mark.parametrize("name", EARN_THE_MARK)
def test_a_right_answer_earns_its_mark(name, rows):
    row = rows[f"{name}.ipynb"]
    assert (row["fit_line"], row["total"]) == ("1", "1"), row["feedback"]
    assert "Correct on all 43 inputs" in row["feedback"]


@pytest.mark.parametrize("name", LOSE_THE_MARK)
def test_nothing_else_does(name, rows):
    assert rows[f"{name}.ipynb"]["total"] == "0"


def test_feedback_names_the_mistake(rows):
    assert "intercept has a flipped sign" in rows["wrong.ipynb"]["feedback"]
    assert "residuals: not attempted" in rows["wrong.ipynb"]["feedback"]
    assert "calls numpy's polyfit" in rows["banned call.ipynb"]["feedback"]


@pytest.mark.parametrize("words", MISHAPS)
def test_a_mishap_is_named_and_costs_one_answer(words, rows):
    row = rows[f"{words}.ipynb"]
    assert (row["fit_line"], row["expected_weights"]) == ("0", "1")
    assert row["notes"].startswith("fit_line ")
    assert words in row["notes"]
    assert "fit_line: error" in row["feedback"]


@pytest.mark.parametrize("name", BAD_FILES)
def test_a_file_that_cannot_be_marked_has_a_row_that_says_why(name, rows):
    assert rows[name]["total"] == "0"
    assert BAD_FILES[name][1] in rows[name]["notes"]
    assert BAD_FILES[name][1] in rows[name]["feedback"]


def test_names_stay_text_in_a_spreadsheet(rows):
    assert {f"'{name}" for name in NAMES[:-1]} | {NAMES[-1]} <= rows.keys()


def test_every_printed_solution_earns_its_mark_on_a_sheet(tmp_path):
    book, files = Contents.installed(), {}
    for path in LESSONS:
        sheet = problem_sheet(book.pages[path.resolve()], book)
        files[f"{path.stem}.ipynb"] = answered(sheet, path)
    # In one file, where a chapter's helper may have the name of another's.
    cells = [x for text in files.values() for x in json.loads(text)["cells"]]
    together = {"all.ipynb": json.dumps({"cells": cells})}
    (row,) = mark(tmp_path, together, "--seed", 1, "--seconds", 60).values()
    assert set(list(row.values())[1:-3]) == {"1"}, row["feedback"]
    assert int(row["total"]) > 3 * len(LESSONS) - 10


def test_the_cases_are_fresh_unless_a_seed_is_given(tmp_path):
    def failure(folder, *options):
        files = {"a.ipynb": notebook(BY_HEART + CHECK)}
        return mark(tmp_path / folder, files, *options)["a.ipynb"]["feedback"]

    one, two = failure("one"), failure("two")
    assert one.partition("seed")[0] != two.partition("seed")[0]
    assert failure("again", "--seed", one.split()[-1].rstrip(".")) == one


def test_an_answer_runs_apart_and_leaves_nothing_behind(tmp_path, capsys):
    log = tmp_path / "log"
    untidy = first(
        "import os, subprocess, sys\n"
        "open('litter', 'w').close()\n"
        "nap = [sys.executable, '-c', 'import time; time.sleep(600)']\n"
        "child = subprocess.Popen(nap).pid\n"
        f"with open({str(log)!r}, 'a') as log:\n"
        "    print(os.getpid(), child, os.getcwd(), file=log)\n"
        "while True: pass"
    )
    files = {"a.ipynb": untidy, "b.ipynb": untidy}
    mark(tmp_path, files, "--chapters", 1, "--seconds", 2)
    lines = [line.split(maxsplit=2) for line in log.read_text().splitlines()]
    workers, children, folders = zip(*lines, strict=True)
    assert len({*workers, str(os.getpid())}) == len(set(folders)) + 1 == 3
    assert not any(map(os.path.exists, folders))
    for pid in map(int, [*workers, *children]):
        is_gone = not psutil.pid_exists(pid)
        assert is_gone or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    assert not list(tmp_path.rglob("litter"))
    printed = capsys.readouterr()
    assert "no sandbox" in printed.err
    assert "2/2" in printed.err
    assert "a.ipynb: fit_line timed out" in printed.out


def test_a_garbled_report_costs_one_student(tmp_path):
    garbling = first("import pickle\npickle.dumps = lambda _: b'garbled'")
    files = {"a.ipynb": garbling, "b.ipynb": notebook(RIGHT + CHECK)}
    spoilt, sound = mark(tmp_path, files).values()
    assert "fit_line gave a result that could not be read" in spoilt["notes"]
    assert (spoilt["total"], sound["total"]) == ("0", "1")


def test_a_whole_chapter_is_marked_without_being_run(tmp_path):
    main(["notebooks", str(tmp_path), "--chapters", "1"])
    text = (tmp_path / "01-linear-regression.ipynb").read_text("utf8")
    done = answered(text, BOOK / "first-models/linear-regression.md")
    rows = mark(tmp_path, {"blank.ipynb": text, "done.ipynb": done})
    assert [row["total"] for row in rows.values()] == ["0", "3"]
    assert [row["notes"] for row in rows.values()] == ["", ""]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent"], "absent is not a folder"),
        (["empty"], "holds no files"),
        (["in", "--output", "old.csv"], r"old\.csv exists"),
        (["in", "--output", "marks.xlsx"], r"must end in \.csv"),
        (["in", "--chapters", "99"], "no chapter 99"),
        (["in"], "They name mystery.*--exercises"),
    ],
)
def test_what_cannot_work_is_refused(arguments, message, tmp_path, monkeypatch):
    files = {"in/a.ipynb": notebook('check("mystery", f)'), "old.csv": "mine"}
    monkeypatch.chdir(hand_in(tmp_path, files))
    Path("empty").mkdir()
    with pytest.raises(SystemExit, match=message):
        main(["mark", *arguments])
    assert sorted(os.listdir()) == ["empty", "in", "old.csv"]
    assert Path("old.csv").read_text() == "mine"


def test_the_main_path_is_set_and_marked_alone(tmp_path):
    main(["notebooks", str(tmp_path), "--chapters", "1", "--main-path"])
    (sheet,) = tmp_path.iterdir()
    text = sheet.read_text("utf8")
    assert [name for name in CHAPTER_1 if f"def {name}" in text] == ["fit_line"]
    (row,) = mark(tmp_path, {"a.ipynb": text}, "--main-path").values()
    assert list(row)[:3] == ["file", "fit_line", "total"]


def test_no_chapter_as_it_is_handed_out_looks_like_unmarked_work(tmp_path):
    main(["notebooks", str(tmp_path)])
    for submission in read_submissions(tmp_path):
        if names_in([submission]):
            for task in choose_tasks([submission], None, [], deeper=True):
                assert _unmarked_work(submission, task) == []
