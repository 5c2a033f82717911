"""A teacher's own exercises are set, checked and marked like the book's."""

import json
import re

import pytest
from book_pages import ROOT
from submissions import hand_in, mark, notebook, rows_of

from primer_lib.course import Exercise, _exercise, add_exercises, check
from primer_lib.course._commands import main

FILE = '''\
import numpy as np

from primer_lib.course import Ban, Exercise


def summary(x, *, ddof=0):
    """Return the mean and the variance of x, by name."""
    secret_step = x - x.sum() / len(x)
    return {"mean": x.sum() / len(x), "variance": np.mean(secret_step**2)}


def halve(x):
    return x // 2


EXERCISES = [
    Exercise(
        "summary",
        summary,
        cases=[(np.array([1.0, 3]),), (np.array([0.1, 0.2, 0.7]),)],
        random_case=lambda rng: (rng.normal(size=rng.integers(2, 9)),),
        mistakes={
            "Divide by n.": lambda x: summary(x) | {"variance": x.var(ddof=1)}
        },
        ban=Ban(["numpy*.std"], "Write the formula."),
        statement="Find $s^2$.",
    ),
    Exercise("half", lambda x: x / 2, [(3,), (4,)], planted_bug=halve),
]
'''
ANSWER = "def summary(x):\n    return dict(variance={}, mean=x.mean())\n"


@pytest.fixture(autouse=True)
def _nothing_added():
    yield
    _exercise.added.clear()


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "week.py"
    path.write_text(FILE)
    return path


@pytest.fixture
def sheet(file):
    main(["notebooks", str(file.parent / "out"), "--exercises", str(file)])
    (path,) = (file.parent / "out").iterdir()
    assert path.name == "week.ipynb"
    return path.read_text("utf8")


def test_a_sheet_has_the_statement_and_the_stubs_but_no_solution(sheet):
    assert "Find $s^2$." in sheet
    assert "Return the mean and the variance" in sheet
    assert "def summary(x, *, ddof=0):" in sheet
    assert "x // 2" in sheet
    assert "secret_step" not in sheet
    assert "x / 2" not in sheet


def test_a_sheet_checks_answers_without_the_teachers_file(sheet, file, capsys):
    file.unlink()
    names = {}
    for cell in json.loads(sheet)["cells"] * 2:  # students run cells again
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    assert "Not attempted" in capsys.readouterr().out

    def verdict(variance):
        exec(ANSWER.format(variance), names)
        return check("summary", names["summary"])

    assert verdict("x.var() + 1e-12")
    assert verdict("x.var(ddof=1)").mistake == "Divide by n."
    assert "Write the formula." in verdict("np.std(x) ** 2").message


def test_marking_draws_cases_that_the_sheet_does_not_give(sheet, file, capsys):
    on_the_sheet = "{2: 1, 3: np.var([0.1, 0.2, 0.7])}.get(len(x), 0)"
    files = {
        "blank.ipynb": sheet,
        "by heart.ipynb": notebook(ANSWER.format(on_the_sheet)),
        "right.ipynb": notebook(
            ANSWER.format("x.var()"), "half = lambda x: x * 0.5"
        ),
    }
    rows = mark(file.parent, files, "--exercises", file)
    marks = [(row["summary"], row["half"]) for row in rows.values()]
    assert marks == [("0", "0"), ("0", "0"), ("1", "1")]
    assert "half has no random_case" in capsys.readouterr().out


def test_marking_says_when_the_teachers_file_was_forgotten(sheet, file, capsys):
    files = {"a.ipynb": sheet, "b.ipynb": notebook('check("fit_line", f)')}
    mark(file.parent, files)
    assert (
        "Not marked: half, in a.ipynb. If it is yours"
        in capsys.readouterr().out
    )


def test_a_verdict_is_true_only_when_correct(file):
    add_exercises(file)
    answers = [lambda x: x / 2, lambda x: x, lambda x: x / 0, lambda x: None]
    verdicts = [check("half", answer) for answer in answers]
    assert len({verdict.status for verdict in verdicts}) == 4
    assert list(map(bool, verdicts)) == [True, False, False, False]


def test_a_clash_gives_both_places_and_breaks_no_check(file):
    file.write_text(FILE.replace('"half"', '"fit_line"'))
    places = r"linear_regression\.py, line \d+.*week\.py, line 28"
    with pytest.raises(ValueError, match=places):
        add_exercises(file)
    assert not _exercise.added
    assert check("fit_line", lambda x, y: None).status == "not attempted"


def test_two_files_of_a_teacher_can_clash_too(file):
    add_exercises(file)
    add_exercises(file)
    places = r"week\.py, line 28.*test_own_exercises\.py"
    with pytest.raises(ValueError, match=places):
        add_exercises([Exercise("half", abs, [(1,)])])


def test_a_clash_within_the_package_breaks_only_that_name(monkeypatch):
    twins = [*_exercise._packaged()["fit_line"], Exercise("fit_line", abs, [])]
    monkeypatch.setitem(_exercise._packaged(), "fit_line", twins)
    places = r"linear_regression\.py.*test_own_exercises\.py"
    with pytest.raises(ValueError, match=places):
        check("fit_line", abs)
    assert check("residuals", lambda X, y: None).status == "not attempted"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("EXERCISES =", "EXERCISE =", "must define a list named EXERCISES"),
        ("import numpy", "import nmupy", "line 1: ModuleNotFoundError"),
        ("def halve(x):", "def halve(x)", "SyntaxError.*line 12"),
        ("[(3,), (4,)]", "[3, 4]", r"line 28.*as \(x,\)"),
        ("[(3,), (4,)]", "[]", "at least one case"),
        ('"half"', '"one half"', "a name that a function could have"),
        ('"half"', '"total"', "a column of the sheet"),
        ("x / 2", "x / 0", "fails on a case, with ZeroDivisionError"),
        ("x / 2", "np.random.rand()", "does not agree with itself"),
        ("(rng.normal(size=rng.integers(2, 9)),)", "None", "discards"),
        ("(rng.normal(size=rng.integers(2, 9)),)", "rng.normal(size=3)", "x,"),
        ("(rng.normal(size=rng.integers(2, 9)),)", "rng.nromal()", "nromal"),
        ("x / 2, [(3,), (4,)]", "x(2), [(abs,)]", "cannot be handed out"),
    ],
)
def test_a_fault_in_the_file_is_named(old, new, message, file):
    file.write_text(FILE.replace(old, new))
    with pytest.raises(SystemExit, match=message):
        main(["notebooks", str(file.parent / "out"), "--exercises", str(file)])
    assert not (file.parent / "out").exists()


def test_the_teachers_guide_is_right(tmp_path, monkeypatch):
    guide = (ROOT / "docs/instructors.md").read_text("utf8")
    part = guide.partition("\n## Exercises of your own")[2]
    file, commands, test, *_ = re.findall(r"(?s)```\w+\n(.*?)```", part)
    answer = "def mean_miss(y, p):\n    return sum(abs(y - p)) / len(y)\n"
    monkeypatch.chdir(tmp_path)
    hand_in(tmp_path, {"week1.py": file, "handed-in/a.ipynb": notebook(answer)})
    for command in commands.splitlines():
        main(command.split()[1:])
    assert "np.abs" not in (tmp_path / "week-1/week1.ipynb").read_text("utf8")
    assert rows_of("marks.csv")["a.ipynb"]["mean_miss"] == "1"
    exec(answer + test, {})
    with pytest.raises(AssertionError):
        exec(answer.replace("abs", "") + test, {})


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"statement": "Find $\theta$."}, "lost a backslash"),
        ({"statement": "Find $\frac12$."}, "lost a backslash"),
        ({"mistakes": {"Oh.": lambda x: x.stdd()}}, "slip in the mistake"),
        ({"mistakes": {"Oh.": lambda x: x * x}}, "no case on which"),
    ],
)
def test_a_slip_that_would_reach_the_students_is_refused(fields, message):
    with pytest.raises(ValueError, match=message):
        add_exercises([Exercise("twice", lambda x: 2 * x, [(2,)], **fields)])


def test_a_chapter_beside_ones_own_sheet_has_no_solutions(file, capsys):
    folder = file.parent / "out"
    main(["notebooks", str(folder), "--exercises", str(file), "--chapters=8"])
    names = sorted(path.name for path in folder.iterdir())
    assert names == ["08-cross-validation-exercises.ipynb", "week.ipynb"]
    said = capsys.readouterr().out
    assert "half has no random_case" in said
    assert "Without --site" in said
