"""A table is read rightly, or the reader is told what is wrong with it."""

import pickle
from io import StringIO

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from primer_lib.course import panels
from primer_lib.course.tables import (
    draw_columns,
    draw_histogram,
    pose_problem,
    read_table,
    short_label,
    write_answers,
)

N = 40


@pytest.fixture
def flats():
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "area": rng.uniform(20, 90, N).round(2),
            "town": np.resize(["Le Mans", "São Paulo", "Tours"], N),
            "let": np.resize(["yes", "no"], N),
            "rent": rng.integers(500, 4500, N),
            "change": rng.integers(-20, 20, N),
            "listed": pd.date_range("2024-07-16", periods=N, freq="5D"),
        }
    )


@pytest.fixture
def file(tmp_path):
    """Return a function that saves text, bytes or a table, and names it."""

    def save(content):
        path = tmp_path / "table.csv"
        if callable(content):
            content(path := tmp_path / "table.xlsx")
        elif isinstance(content, bytes):
            path.write_bytes(content)
        else:
            text = content if isinstance(content, str) else saved(content)
            path.write_bytes(text.encode())
        return path

    return save


@pytest.fixture
def pose(file):
    def read_and_pose(content, target="let", treat_as=None, **roles):
        table = read_table(file(content), target)
        return pose_problem(table, target, treat_as, **roles)

    return read_and_pose


def saved(table, **options):
    return table.to_csv(index=False, lineterminator="\n", **options)


def written(table, name, how):
    """Return the table with a column formatted, or passed through `how`."""
    return table.assign(**{name: table[name].map(getattr(how, "format", how))})


def with_cell(table, name, value, row=5):
    changed = written(table, name, "{}")
    changed.loc[row, name] = value
    return changed


def with_second_line(text, line):
    return text.replace("\n", f"\n{line}\n", 1)


def points(number):
    return f"{number:,}".replace(",", ".")


def said(thing):
    return " ".join(str(thing).split())


def assert_same(problem, table):
    expected = pose_problem(table, problem.y.name)
    pd.testing.assert_frame_equal(problem.X, expected.X)
    pd.testing.assert_series_equal(problem.y, expected.y)


def workbook(table):
    def write(path):
        with pd.ExcelWriter(path) as book:
            pd.DataFrame({"About": ["Flats"]}).to_excel(book, sheet_name="a")
            table.to_excel(book, sheet_name="b", index=False, startrow=2)

    return write


def test_a_clean_table_is_sorted_into_kinds_and_left_unchanged(flats):
    flats = flats.drop(columns="listed")
    before = flats.copy()
    problem = pose_problem(flats, "let")
    assert problem.numbers == ["area", "rent", "change"]
    assert problem.categories == ["town"]
    assert problem.X.to_dict("list") == before.drop(columns="let").to_dict(
        "list"
    )
    assert problem.y.tolist() == flats["let"].tolist()
    assert problem.notes == []
    pd.testing.assert_frame_equal(flats, before)


def test_read_table_gives_numbers_and_dates_to_compute_with(flats, file):
    path = file(saved(written(flats, "rent", "€{}"), sep=";", decimal=","))
    assert read_table(path, "let").to_dict("list") == flats.to_dict("list")


@pytest.mark.parametrize(
    ("values", "treat_as", "is_classification"),
    [
        ([True, False], {}, True),
        ([1, 2, 3], {}, True),
        ([1, 2, 3], {"y": "number"}, False),
        ([0.5, 1.5], {}, False),
        ([0.5, 1.5], {"y": "category"}, True),
        (range(11), {}, False),
        (range(N), {}, False),
    ],
)
def test_the_target_sets_the_task(
    flats, pose, values, treat_as, is_classification
):
    table = flats.assign(y=np.resize(values, N))
    for problem in [
        pose_problem(table, "y", treat_as),
        pose(table, "y", treat_as),
    ]:
        assert problem.is_classification == is_classification


# A way of saving the table, and words from the line that reports the repair.
SAVINGS = {
    "semicolons": (lambda t: saved(t, sep=";", decimal=","), "at each ';'"),
    "bars": (lambda t: saved(t, sep="|"), "at each '|'"),
    "UTF-16": (lambda t: saved(t, sep="\t").encode("utf-16"), "from utf-16"),
    "Windows-1252": (lambda t: saved(t).encode("cp1252"), "from cp1252"),
    "byte-order mark": (lambda t: saved(t).encode("utf-8-sig"), ""),
    "old line ends": (lambda t: saved(t).replace("\n", "\r"), ""),
    "workbook": (workbook, "the sheet 'b'"),
    "title": (lambda t: "Flats to let\n\n" + saved(t), "2 lines above"),
    "title that is the target": (lambda t: "Let,,,,,\n" + saved(t), "1 line"),
    "title with a comma": (
        lambda t: "Let, 2024\n" + saved(t, sep=";"),
        "1 line",
    ),
    "separator line": (lambda t: "sep=;\n" + saved(t, sep=";"), "1 line"),
    "units": (
        lambda t: with_second_line(saved(t), "m2,,,EUR,,"),
        "'m2', 'EUR'",
    ),
    "empty rows": (lambda t: with_second_line(saved(t), ",,,,,\n"), "2 empty"),
    "header again": (
        lambda t: saved(t[:20]) + saved(t[20:]),
        "no example: the row with 'area'",
    ),
    "totals": (lambda t: saved(t) + f",,,{t['rent'].sum()},,\n", "totals"),
    "averages": (lambda t: saved(t) + "55.5,Average,,1500,,\n", "'Average'"),
    "footnote": (lambda t: saved(t) + "\nSource: an agent\n", "'Source: an"),
    "spare separators": (
        lambda t: saved(t).replace("\n", ",\n").replace(",\n", "\n", 1),
        "",
    ),
    "LET": (lambda t: t.rename(columns={"let": "LET"}), "'LET' for 'let'"),
    "Yes": (lambda t: with_cell(t, "let", "Yes", 0), "read 'Yes' as 'yes'"),
    "TOURS": (lambda t: with_cell(t, "town", "TOURS"), "'TOURS' as 'Tours'"),
    "Tours.": (lambda t: with_cell(t, "town", "Tours."), "'Tours.' as 'Tours'"),
    "odd spaces": (lambda t: with_cell(t, "town", " Le\xa0\nMans ", 0), ""),
    "loose accent": (lambda t: with_cell(t, "town", "Sa\u0303o Paulo", 1), ""),
    "dollars": (lambda t: written(t, "rent", "${:,.2f}"), "'rent' as numbers"),
    "per cent": (lambda t: written(t, "change", "{}%"), "'change' as numbers"),
    "a unit": (lambda t: written(t, "area", "{} m²"), "'area' as numbers"),
    "thousands": (lambda t: written(t, "rent", "{:,}"), "'rent' as numbers"),
    "thousands with points": (
        lambda t: saved(written(t, "rent", points), sep=";", decimal=","),
        "'rent' as numbers",
    ),
    "thousands with spaces": (
        lambda t: written(t, "rent", lambda x: f"{x:,}".replace(",", "\xa0")),
        "'rent' as numbers",
    ),
    "accountants' negatives": (
        lambda t: written(t, "change", lambda x: f"({-x})" if x < 0 else x),
        "'change' as numbers",
    ),
    "minus signs": (
        lambda t: written(t, "change", lambda x: str(x).replace("-", "−")),
        "'change' as numbers",
    ),
} | {
    style: (lambda t, style=style: saved(t, date_format=style), "16 July 2024")
    for style in [
        "%Y-%m-%d",
        "%d %b %Y",
        "%d/%m/%Y",
        "%m/%d/%y",
        "%d.%m.%Y",
        "%B %d, %Y",
        "%a %d/%m/%Y %H:%M",
    ]
}


@pytest.mark.parametrize("saving", SAVINGS)
def test_every_saving_poses_the_clean_problem_and_says_how(flats, pose, saving):
    save, note = SAVINGS[saving]
    problem = pose(save(flats))
    assert_same(problem, flats)
    assert note in " ".join(problem.notes)
    assert problem.X_unlabelled.empty


def test_a_comma_in_a_name_is_not_the_separator(flats, pose):
    table = flats[["area", "let"]].rename(columns={"area": "area, net, m²"})
    assert_same(pose(saved(table, sep=";", decimal=",")), table)


def test_a_space_in_a_name_stands_for_an_underscore(flats, pose):
    assert (
        pose(flats.rename(columns={"let": "Is let"}), "is_let").y.name
        == "is_let"
    )


def test_the_target_may_be_named_after_a_class(flats, pose):
    table = flats.assign(let=np.resize(["let", "empty"], N))
    assert pose(table).y.tolist() == table["let"].tolist()


def test_a_workbook_is_read_as_it_is_shown(flats, pose):
    def write(path):
        flats.assign(id=range(N), rate=flats["area"] / 100).to_excel(
            path, index=False
        )
        book = openpyxl.load_workbook(path)
        for row in book.active:
            row[-2].number_format, row[-1].number_format = "000", "0.00%"
        book.save(path)

    problem = pose(write)
    assert problem.identifiers["id"][7] == "007"
    assert problem.X["rate"].tolist() == flats["area"].tolist()


@given(
    st.floats(-1e9, 1e9).map(lambda x: round(x, 2)),
    st.sampled_from(["", ",", " ", "'"]),
    st.sampled_from(["{}", "${}", "{} €", "{}%"]),
    st.booleans(),
)
def test_any_dressed_number_keeps_its_value(number, group, dress, has_comma):
    text = f"{number:,.2f}".replace(",", group)
    text = text.translate(str.maketrans(".,", ",.")) if has_comma else text
    table = pd.DataFrame({"x": [dress.format(text), None] * 15, "y": range(30)})
    assert pose_problem(table, "y").X["x"][0] == number


@pytest.mark.parametrize(
    "change",
    [
        lambda t: t.rename(columns={"let": " LET"}),
        lambda t: t.convert_dtypes(),
        lambda t: t.astype(str),
        lambda t: t.astype({"town": "category"}),
        lambda t: t.assign(listed=t["listed"].dt.date),
        lambda t: t.assign(listed=t["listed"].dt.tz_localize("UTC")),
        lambda t: t.set_axis([0, 1] * (N // 2)),
        lambda t: pd.read_csv(
            StringIO(saved(t, sep=";", decimal=",")), sep=";"
        ),
    ],
)
def test_a_frame_may_come_from_anywhere(flats, change):
    assert_same(pose_problem(change(flats), "let"), flats)


def test_selected_rows_keep_their_index(flats):
    some = flats.sample(35, random_state=0)
    assert pose_problem(some, "let").X.index.equals(some.index)


def test_a_date_gives_numbers_and_offers_the_split_by_time(flats):
    problem = pose_problem(flats, "let")
    assert problem.X.filter(like="listed").iloc[0].to_dict() == {
        "listed (days)": 19920,
        "listed (month)": 7,
        "listed (weekday)": 1,
    }
    assert "split by time: name 'listed'" in said(problem)
    assert problem.times is None
    by_time = pose_problem(flats, "let", time="Listed")
    assert by_time.times.tolist() == flats["listed"].tolist()


@pytest.mark.parametrize("first", [45489, 20240716])
def test_dates_stored_as_numbers_are_dates(flats, first):
    table = flats.assign(date=first + np.arange(N) % 10)
    assert (
        pose_problem(table, "let", time="date").times[0] == flats["listed"][0]
    )


def test_a_group_is_no_feature_and_rows_without_one_are_left_out(flats, pose):
    problem = pose(with_cell(flats, "town", ""), group="town")
    assert "town" not in problem.X
    assert problem.groups.tolist() == flats["town"].drop(5).tolist()
    assert "group is missing in 1 row" in said(problem)


def test_a_counter_can_be_the_time(flats):
    problem = pose_problem(
        flats.assign(t=[f"{i:02}" for i in range(N)]), "let", time="t"
    )
    assert problem.times.tolist() == problem.X["t"].tolist() == list(range(N))


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("visit", [str(1000 + 7 * i) for i in range(N)]),
        ("visit", [str(i * 17 % N) for i in range(N)]),
        ("ticket", [str(1000 + i**2) for i in range(N)]),
        ("visit", [f"{4821 + i**2}-QXKTB" for i in range(N)]),
        ("visit", [f"{i**2:05}" for i in range(N)]),
        ("visit", [str(10**18 + i**2) for i in range(N)]),
        ("visit", [f"Flat  number {i}" for i in range(N)]),
        ("shopId", [str(i**2 % 29) for i in range(N)]),
    ],
)
def test_an_identifier_is_no_feature_and_is_kept(flats, pose, name, values):
    flats = flats.sort_values("let", ignore_index=True)
    problem = pose(flats.assign(**{name: values}))
    assert_same(problem, flats)
    assert problem.identifiers[name].tolist() == values
    assert f"{name!r} looks like an identifier" in said(problem)


@pytest.mark.parametrize(
    ("name", "values", "kind"),
    [
        (
            "x",
            np.resize(["Marketing 1", "Marketing 2", "Sales"], N),
            "categories",
        ),
        ("x", np.resize(["May", "June"], N), "categories"),
        ("x", np.resize(["0", "1", "2", "3+"], N), "categories"),
        ("x", np.resize(["4G", "5G"], N), "categories"),
        ("x", np.resize(["1 year", "2 years"], N), "categories"),
        ("x", np.resize(["+", "-", "None"], N), "categories"),
        ("x", np.resize(["1.2.10", "1.3.11"], N), "categories"),
        (
            "x",
            ["Good", "Poor"] * (N // 2 - 1) + ["Good", "Average"],
            "categories",
        ),
        ("x", pd.Categorical([1, 2, 3, None] * (N // 4)), "categories"),
        ("x", 20 + np.cumsum(np.resize([1, 3, 2, 5], N)), "numbers"),
        ("x", [99, *np.arange(N - 1) ** 1.5], "numbers"),
        ("year", range(1980, 1980 + N), "numbers"),
    ],
)
def test_false_alarms(flats, name, values, kind):
    table = flats.assign(**{name: values})
    problem = pose_problem(table, "let")
    assert name in getattr(problem, kind)
    assert problem.X[name].count() == table[name].count()


@pytest.mark.parametrize(
    ("value", "note"),
    [
        (" ", "cell of spaces as a gap"),
        ("?", "'?' as a gap"),
        ("n/a", "'n/a' as a gap"),
        ("#DIV/0!", "'#DIV/0!' as a gap"),
        ("99999999", "'area' holds '99999999'"),
        ("-99", "'area' holds '-99'"),
    ],
)
def test_a_code_for_a_gap_is_a_gap_and_is_named(flats, pose, value, note):
    problem = pose(with_cell(flats, "area", value))
    assert_same(problem, flats.assign(area=flats["area"].drop(5)))
    assert note in said(problem)


def test_a_wild_value_is_kept_and_named(flats, pose):
    for value, treat_as in [("88888", {}), ("99999", {"area": "number"})]:
        problem = pose(with_cell(flats, "area", value), "let", treat_as)
        assert problem.X["area"][5] == float(value)
        assert f"'area' holds {value!r}" in said(problem)


def test_rows_that_cannot_teach_are_set_apart_and_counted(flats, pose):
    flats = flats[["area", "town", "let"]]
    problem = pose(saved(flats) + "30.5,Tours,?\n" * 9 + "31.5,Tours,maybe\n")
    assert_same(problem, flats)
    assert problem.X_unlabelled.to_numpy().tolist() == [[30.5, "Tours"]] * 9
    for note in ["missing in 9 rows", "1 row of 'maybe'"]:
        assert note in said(problem)


def test_a_category_can_be_kept_as_written(flats, pose):
    table = flats.assign(let=np.resize(["Aa", "AA", "NA"], N))
    problem = pose(table, "let", {"let": "as written"})
    assert problem.y.tolist() == table["let"].tolist()


@pytest.mark.parametrize(
    ("values", "feature", "first_by_option"),
    [
        (
            ["3.750", "4.125"],
            "x",
            {"decimal point": 3.75, "decimal comma": 3750},
        ),
        (
            ["3,750", "4,125"],
            "x",
            {"decimal point": 3750, "decimal comma": 3.75},
        ),
        (
            ["03/04/2024", "05/06/2024"],
            "x (month)",
            {"day first": 4, "month first": 3},
        ),
    ],
)
def test_what_is_ambiguous_is_refused_until_settled(
    pose, values, feature, first_by_option
):
    table = pd.DataFrame({"x": values * 15, "y": range(30)})
    with pytest.raises(ValueError, match="two ways") as refusal:
        pose(table, "y")
    for option, first in first_by_option.items():
        for words in ["'x'", repr(values[0]), repr(option), "treat_as"]:
            assert words in said(refusal.value)
        assert pose(table, "y", {"x": option}).X[feature][0] == first


def test_other_columns_settle_a_notation_and_can_be_overruled(flats, pose):
    table = flats.assign(mass=np.resize(["3.750", "4.125"], N))
    problem = pose(table)
    assert problem.X["mass"][0] == 3.75
    assert "add 'mass': 'decimal comma'" in said(problem)
    assert pose(table, "let", {"mass": "decimal comma"}).X["mass"][0] == 3750


@pytest.mark.parametrize(
    ("name", "value", "kind"),
    [
        ("area", "about 35", "number"),
        ("area", "35,5", "number"),
        ("area", "inf", "number"),
        ("listed", "2024-02-31", "date"),
        ("listed", "soon", "date"),
    ],
)
def test_one_bad_cell_is_named_with_its_remedy(flats, pose, name, value, kind):
    table = with_cell(flats, name, value)
    with pytest.raises(ValueError, match="cannot be used") as refusal:
        pose(table)
    assert f"row 5 has {value!r}" in said(refusal.value)
    assert f"add {name!r}: {kind!r}" in said(refusal.value)
    expected = flats.assign(**{name: flats[name].drop(5)})
    assert_same(pose(table, "let", {name: kind}), expected)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda t: t.rename(columns={"let": "lett"}), "Did you mean 'lett'"),
        (lambda t: saved(t, header=False), "No column is named 'let'"),
        (lambda t: "", "is empty"),
        (lambda t: t.head(0), "no rows"),
        (lambda t: saved(t.head(0)) + ",,,,,\n", "no rows"),
        (lambda t: t.head(29), "at least 30"),
        (lambda t: t.assign(let="yes"), "always 'yes'"),
        (lambda t: t.assign(let=t["town"] + t.index.astype(str)), "classes"),
        (lambda t: t.assign(let=t["listed"]), "target 'let'.*'date'"),
        (lambda t: t[["let"]].assign(floor=1), "No feature is left"),
        (lambda t: t.rename(columns={"area": "let "}), "one column is named"),
        (lambda t: saved(t).replace("Le Mans", "Mans, Le"), "Line 2 has 7"),
        (lambda t: saved(t).replace("Tours", '"Tours', 1), "quotation mark"),
        (lambda t: with_cell(t, "rent", "2k"), "mixes units"),
        (lambda t: with_cell(written(t, "rent", "${}"), "rent", "€5"), "units"),
        (
            lambda t: with_cell(
                written(t, "listed", "{:%d/%m/%Y}"), "listed", "07/16/2024"
            ),
            "row 5 has '07/16/2024'",
        ),
    ],
)
def test_an_unusable_file_is_refused_with_the_cause(flats, pose, change, cause):
    with pytest.raises(ValueError, match=cause):
        pose(change(flats))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"treat_as": {"twon": "ignore"}}, "Did you mean 'town'"),
        ({"treat_as": {"town": "drop"}}, "'drop'"),
        ({"treat_as": {"let": "ignore"}}, "'ignore'"),
        ({"treat_as": {"town": "number"}}, "should hold numbers"),
        ({"time": "town"}, "time 'town'.*'category'"),
        ({"time": "listed", "group": "town"}, "one column to split by"),
        ({"group": "let"}, "cannot be the target"),
        ({"group": "lift"}, "3 different values"),
    ],
)
def test_an_impossible_option_is_refused(flats, options, cause):
    with pytest.raises(ValueError, match=cause):
        pose_problem(flats.assign(lift=flats["let"]), "let", **options)


def test_a_frame_that_pandas_misread_is_refused(flats):
    spare = saved(flats).replace("\n", ",\n").replace(",\n", "\n", 1)
    for text in [spare, saved(flats, sep=";")]:
        with pytest.raises(ValueError, match="read_table"):
            pose_problem(pd.read_csv(StringIO(text)), "let")


@pytest.mark.parametrize(
    ("change", "note"),
    [
        (lambda t: with_cell(t, "town", "Tuors"), "mistyped: 'Tuors'"),
        (lambda t: pd.concat([t, t.head(2)]), "repeated in 2 rows"),
        (lambda t: saved(t).replace("rent", "area", 1), "'area' for 'area.1'"),
        (lambda t: saved(t) + "30.5,Tours,no\n", "1 row of few cells"),
        (lambda t: t.assign(shop_id=np.arange(N) // 2), "as the group"),
        (
            lambda t: t.sort_values("let").assign(x=np.arange(N) ** 2),
            "'x' rises",
        ),
    ],
)
def test_what_is_doubtful_gets_a_note(flats, pose, change, note):
    assert note in said(pose(change(flats)))


@pytest.mark.parametrize("rows", [[0], [4, 16], list(range(N))], ids=len)
@pytest.mark.parametrize(
    "save",
    [
        saved,
        workbook,
        lambda t: saved(t.iloc[:, ::-1].rename(columns=str.upper), sep="\t"),
        lambda t: saved(written(t, "town", str.upper), date_format="%d %b %Y"),
        lambda t: saved(written(t, "rent", points), sep=";", decimal=","),
        lambda t: "New flats\n" + saved(written(t, "rent", "${:,}")),
    ],
)
def test_a_new_file_gives_the_same_features(flats, file, save, rows):
    problem = pose_problem(flats, "let")
    layout = pickle.loads(pickle.dumps(problem.layout))
    X, _, _ = layout.read(file(save(flats.drop(columns="let").loc[rows])))
    pd.testing.assert_frame_equal(X, problem.X.loc[rows].reset_index(drop=True))


def test_training_settles_what_a_few_new_rows_cannot(flats, pose, file):
    table = flats[["let", "rent", "listed"]].assign(
        zone=np.resize(["01", "02"], N), grade=np.resize(["1", "2", "x"], N)
    )
    new = "rent,listed,zone,grade\n3.750,03/04/2024,1,2.0\n"
    for style, month in {"%d/%m/%Y": 4, "%m/%d/%Y": 3}.items():
        layout = pose(saved(table, date_format=style)).layout
        row = layout.read(file(new))[0].iloc[0]
        assert row[["rent", "listed (month)"]].tolist() == [3750, month]
        assert row[["zone", "grade"]].tolist() == ["01", "2"]
    layout = pose(table).layout
    with pytest.raises(ValueError, match="'day first'"):
        layout.read(file(new))
    X, _, _ = layout.read(file(new), {"listed": "day first"})
    assert X["listed (month)"][0] == 4


def test_a_file_in_the_known_notation_is_believed(flats, pose, file):
    layout = pose(
        flats.assign(rent=flats["rent"] + 0.5)[["area", "rent", "let"]]
    ).layout
    assert layout.read(file("area,rent\n35.5,2.125\n"))[0]["rent"][0] == 2.125


def test_a_minus_that_was_a_category_is_no_gap_in_a_new_file(flats, file):
    table = flats[["let"]].assign(rhesus=np.resize(["+", "-", "-"], N))
    X, _, _ = pose_problem(table, "let").layout.read(file("rhesus\n-\n"))
    assert X["rhesus"].tolist() == ["-"]


def test_new_rows_keep_their_identifier_and_name_what_is_new(flats, file):
    layout = pose_problem(flats[["area", "town", "let"]], "let").layout
    new = "id,town,area\n007,Lyon,9999\n1.10,,5000\nNA,tours,\n"
    X, others, notes = layout.read(file(new))
    assert others.to_dict("list") == {"id": ["007", "1.10", "NA"]}
    assert X.astype(object).fillna("gap").to_numpy().tolist() == [
        ["gap", "Lyon"],
        [5000, "gap"],
        ["gap", "Tours"],
    ]
    for words in ["'town': 'Lyon'", "holds '9999'", "holds '5000'"]:
        assert words in " ".join(notes)


def test_a_new_file_may_have_one_column_or_an_empty_one(flats, file):
    layout = pose_problem(flats[["area", "let"]], "let").layout
    assert layout.read(file("area\n35,5\n"))[0]["area"].tolist() == [35.5]
    X, _, _ = pose_problem(flats, "let").layout.read(
        file("area,town,rent,change,listed\n35.5,,,,\n")
    )
    assert X.count().to_dict() == dict.fromkeys(X, 0) | {"area": 1}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda t: t.drop(columns="area"), "No column is named 'area'"),
        (lambda t: t.drop(columns="rent"), "No column is named 'rent'"),
        (lambda t: t.assign(rent="high"), "'rent' should hold numbers"),
    ],
)
def test_an_unusable_new_file_is_refused(flats, file, change, cause):
    with pytest.raises(ValueError, match=cause):
        pose_problem(flats, "let").layout.read(file(change(flats)))


def test_text_in_the_answers_stays_text(tmp_path):
    texts = ["007", "=1+1", "+44", "-A1", "@SUM(A1)", "#N/A"]
    write_answers(pd.DataFrame({"=id": texts, "y": -1.5}), tmp_path / "a.xlsx")
    ids, ys = openpyxl.load_workbook(tmp_path / "a.xlsx").active.columns
    assert [cell.value for cell in ids] == ["=id", *texts]
    assert {cell.data_type for cell in ids} == {"s"}
    assert [cell.value for cell in ys[1:]] == [-1.5] * len(texts)


def test_answers_overwrite_nothing(flats, tmp_path):
    (tmp_path / "a.xlsx").write_text("mine")
    with pytest.raises(FileExistsError):
        write_answers(flats, tmp_path / "a.xlsx")
    assert (tmp_path / "a.xlsx").read_text() == "mine"
    with pytest.raises(ValueError, match="xlsx"):
        write_answers(flats, tmp_path / "a.csv")


def test_two_columns_of_categories_are_drawn_as_counts():
    _, ax = panels()
    draw_columns(ax, pd.Series(["a", "b", "b"]), pd.Series(["u", "u", None]))
    assert [tick.get_text() for tick in ax.get_yticklabels()] == ["(gap)", "u"]
    assert ax.images[0].get_array().tolist() == [[0, 1], [1, 1]]


def test_a_histogram_counts_each_category():
    _, ax = panels()
    draw_histogram(ax, pd.Series(["b", "a", "b", "c", "b"]))
    assert [bar.get_height() for bar in ax.patches] == [1, 3, 1]


def test_a_label_is_cut_and_cannot_start_maths():
    assert short_label("$ per m$") == r"\$ per m\$"
    assert short_label("abcdefghijklmnop", 8) == "abcd…nop"
