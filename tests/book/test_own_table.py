"""The project chapter does a whole job on other tables, given its settings."""

import ast
import re
from pathlib import Path

import jupytext
import numpy as np
import openpyxl
import pandas as pd
import pytest

PAGE = Path(__file__).parents[2] / "book" / "practice" / "project.md"
CELLS = [
    cell
    for cell in jupytext.read(PAGE, fmt="md:myst").cells
    if cell.cell_type == "code"
]
UNLABELLED = [4, 11, 30]


@pytest.fixture
def run_chapter(tmp_path, monkeypatch):
    """Return a function that runs the cells, and returns the names they set."""
    monkeypatch.delenv("PRIMER_STRICT", raising=False)

    def draw_every_position(draw, alt, **controls):
        ((name, control),) = controls.items()
        for value in control.values:
            draw(**{name: value})

    def run(table, target, **settings):
        table.to_csv(tmp_path / "table.csv", index=False)
        settings |= {"PATH": tmp_path / "table.csv", "TARGET": target}
        settings |= {"SAVE_IN": tmp_path}
        imports, *rest = [cell.source for cell in CELLS]
        code = "\n".join(rest)
        for name in settings:
            line = f"{name} = settings[{name!r}]"
            code, count = re.subn(rf"(?m)^{name} = .*", line, code)
            assert count == 1
        # A pickle that named a function of the chapter would not load.
        names = {"__name__": "__main__", "settings": settings}
        exec(imports, names)
        names |= {"explore": draw_every_position, "show": lambda *_, alt: None}
        exec(code, names)
        return names

    return run


@pytest.fixture(scope="module")
def functions():
    """The chapter's functions, with none of its experiments run."""
    names = {}
    exec(CELLS[0].source, names)
    for cell in CELLS:
        for node in ast.parse(cell.source).body:
            if isinstance(node, ast.FunctionDef):
                exec(ast.unparse(node), names)
    return names


def flats(n):
    """Return features with text and gaps, and a rent that follows from them."""
    rng = np.random.default_rng(0)
    area = rng.uniform(20, 90, n).round(1)
    town = rng.choice(["Le Mans", "Orléans", "Tours"], n)
    floor = np.where(rng.random(n) < 0.2, np.nan, rng.integers(6, size=n))
    table = pd.DataFrame(
        {
            "area (m²)": area,
            "town": town,
            "floor": floor,
            "lift": rng.choice(np.array([True, False, None]), n),
            "agent": ["Dupont"] + [None] * (n - 1),
        }
    )
    return table, pd.Series(12 * area + 200 * (town == "Tours"))


def test_a_forecast_is_tested_on_later_days(run_chapter):
    table, rent = flats(60)
    days = np.random.default_rng(1).permutation(60) // 2
    table["day"] = pd.Timestamp("2024-01-10") + pd.to_timedelta(days, "D")
    table["ref"] = [f"{i:04}" for i in range(60)]
    rent += 5 * days
    table["rent"] = rent.drop(UNLABELLED)
    names = run_chapter(table, "RENT", TIME="day")

    day, train = table["day"], names["y"].index
    assert day[train].max() < day[names["y_test"].index].min()
    assert len(train) + len(names["y_test"]) == 60 - len(UNLABELLED)
    for search in names["searches"].values():
        for fit, judge in search.cv:
            assert day[train[fit]].max() < day[train[judge]].min()
    # The rent is linear in the area, the town and the day, with no noise.
    assert names["winner"] == "linear"
    answers = names["answers"]
    assert answers["ref"].tolist() == ["0004", "0011", "0030"]
    assert list(answers["predicted"]) == pytest.approx(
        list(rent[UNLABELLED]), abs=1
    )


def test_unequal_classes_in_groups_and_a_new_file(
    run_chapter, tmp_path, capsys
):
    rng = np.random.default_rng(0)
    calls = rng.uniform(0, 10, 240).round(1)
    table = pd.DataFrame(
        {
            "firm": rng.integers(40, size=240),
            "calls": calls,
            "plan": rng.choice(["Basic", "Plus"], 240),
            # Even among those who call most, only a minority leave.
            "leaves": np.where(
                (calls > 7) & (rng.random(240) < 0.4), "go", "stay"
            ),
        }
    )
    new = "PLAN;customer;Calls\nbasic;007;8,5\nGold;=1+1;1,5\n"
    (tmp_path / "new.csv").write_text(new, "utf-16")
    (tmp_path / "answers.xlsx").write_text("mine")
    names = run_chapter(
        table, "leaves", GROUP="firm", NEW_PATH=tmp_path / "new.csv"
    )

    firm, train = table["firm"], names["y"].index
    assert "firm" not in names["X"]
    assert set(firm[train]).isdisjoint(firm[names["y_test"].index])
    for search in names["searches"].values():
        for fit, judge in search.cv:
            assert set(firm[train[fit]]).isdisjoint(firm[train[judge]])
    assert names["CV_ERROR"] == "1 − AUC"
    assert names["test_error"] < names["unmoved"] - 0.1
    # The firms' numbers are read as text, and sort as text.
    test_firms = firm[names["y_test"].index].astype(str)
    assert names["se"] == names["jackknife"](
        names["error"], names["y_test"], names["y_pred"], test_firms
    )
    assert names["deployed"].threshold == names["errors"].idxmin()

    sheet = openpyxl.load_workbook(names["folder"] / "answers.xlsx").active
    assert list(sheet.values) == [
        ("customer", "gaps", "predicted"),
        ("007", 0, "go"),
        ("=1+1", 0, "stay"),
    ]
    assert sheet["A3"].data_type == "s"
    assert (tmp_path / "answers.xlsx").read_text() == "mine"
    assert (tmp_path / "new.csv").read_text("utf-16") == new
    # Eight comparisons, two searches, and two choices of a threshold.
    assert capsys.readouterr().out.count("100%|") >= 12


def test_three_classes_and_a_second_run(run_chapter, tmp_path):
    table, _ = flats(60)
    rivers = {"Le Mans": "Sarthe", "Orléans": "Loiret", "Tours": "Cher"}
    river = table["town"].map(rivers)
    table["river"] = river.mask(table.index == 7, "Seine")
    names = run_chapter(table, "river")

    assert set(names["y"]) == {"Sarthe", "Loiret", "Cher"}
    assert not names["moves_threshold"]
    assert names["ignorant"] == pytest.approx(1 - 1 / 3)
    assert names["test_error"] == 0
    assert names["importance"].index[0] == "town"
    answers = names["answers"]
    rows = answers["row of table"].astype(int)
    assert answers["predicted"].tolist() == river[rows].tolist()

    first = names["folder"]
    before = {path: path.read_bytes() for path in first.iterdir()}
    exec(next(c.source for c in CELLS if "mkdtemp" in c.source), names)
    assert {first.parent, names["folder"].parent} == {tmp_path}
    assert names["folder"] != first
    assert {path: path.read_bytes() for path in first.iterdir()} == before


@pytest.mark.parametrize("distinct", [3, 7, 40])
def test_no_date_or_group_is_divided_in_any_order_of_rows(functions, distinct):
    rng = np.random.default_rng(0)
    y = pd.Series(rng.normal(size=120))
    keys = pd.Series(rng.permutation(120) % distinct)
    for by in ["times", "groups"]:
        train, test = functions["hold_out"](y, **{by: keys})
        assert sorted([*train, *test]) == list(range(120))
        folds = functions["cut"](y.iloc[train], 5, **{by: keys.iloc[train]})
        for fit, judge in [
            (train, test),
            *[(train[a], train[b]) for a, b in folds],
        ]:
            assert set(keys[fit]).isdisjoint(keys[judge])
            assert by == "groups" or keys[fit].max() < keys[judge].min()


def test_copies_of_a_row_do_not_shrink_the_standard_error(functions):
    def mean_miss(y, y_pred):
        return (y - y_pred).mean()

    misses = pd.Series(np.random.default_rng(0).normal(size=10))
    for copies in (1, 25):
        y = misses.repeat(copies).sample(frac=1, random_state=0)
        for links in (y.index.astype(str), pd.to_datetime(y.index, unit="D")):
            se = functions["jackknife"](mean_miss, y, 0 * y, links)
            assert se == pytest.approx(misses.sem())
    few = functions["jackknife"](mean_miss, y, 0 * y, y.index % 4)
    assert np.isnan(few)


def test_a_last_quarter_of_one_class_is_refused(functions):
    y = pd.Series(["a", "b"] * 30 + ["a"] * 20)
    with pytest.raises(ValueError, match="only one class"):
        functions["hold_out"](y, times=pd.Series(range(80)))


@pytest.mark.parametrize("rare", ["a", "z"])
@pytest.mark.parametrize("family", ["LogisticRegression", "SVC"])
def test_the_threshold_finds_the_rare_class(functions, family, rare):
    X = pd.DataFrame({"x": np.arange(100) / 100})
    y = pd.Series(np.where(X["x"] >= 0.8, rare, "m"))
    model = functions[family](C=0.01)
    assert rare not in model.fit(X, y).predict(X)
    folds = functions["cut"](y, 5)
    errors = functions["threshold_errors"](model, X, y, folds, rare)
    moved = functions["with_threshold"](model, errors, rare).fit(X, y)
    assert functions["balanced_error"](y, moved.predict(X)) < 0.1


def test_cells_with_a_progress_bar_are_silent_on_the_page():
    noisy = r"fold_errors\(|tuned\(|= threshold_errors\("
    cells = [cell for cell in CELLS if re.search(noisy, cell.source)]
    assert len(cells) == 4
    for cell in cells:
        assert cell.metadata["tags"] == ["remove-output"]
