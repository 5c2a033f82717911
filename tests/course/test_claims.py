import pytest

from primer_lib.course import prose_check, stated
from primer_lib.course._claims import NOTE


@pytest.mark.parametrize(
    ("text", "near", "too_far"),
    [
        ("18.7", 18.66, 18.76),
        ("18.70", 18.704, 18.71),
        ("-0.4", -0.39, 0.4),
        ("2,000", 2000.4, 2001),
        ("69%", 0.6926, 69),
        ("4.9e9", 4.86e9, 4.84e9),
        ("1", 1, float("nan")),
        ("1.5e-3", 0.00154, 0.00156),
        ("11 updates", 11.4, 11.6),
        ("cross-entropy 15", 15, -15),
        ("b = -0.4, so", -0.39, 0.4),
        ("7% of a class", 0.07, 7),
    ],
)
def test_the_last_digit_sets_the_tolerance(text, near, too_far):
    stated(near, text)
    with pytest.raises(AssertionError, match="The text says"):
        stated(too_far, text)


@pytest.mark.parametrize("text", ["twelve", "12 of the 24", "12, 24", "1.2.3"])
def test_the_text_must_hold_one_number(text):
    with pytest.raises(ValueError, match="exactly one number"):
        stated(12, text)


@pytest.mark.parametrize(
    ("claim", "error"),
    [
        ("stated(2, '1')", AssertionError),
        ("assert 2 < 1", AssertionError),
        ("[][297]", IndexError),
    ],
)
def test_a_false_claim_raises_only_for_authors(
    claim, error, monkeypatch, capsys
):
    monkeypatch.delenv("PRIMER_STRICT", raising=False)
    with prose_check():
        exec(claim, {"stated": stated})
    assert capsys.readouterr().out == NOTE + "\n"

    monkeypatch.setenv("PRIMER_STRICT", "1")
    with pytest.raises(error), prose_check():
        exec(claim, {"stated": stated})


def test_a_true_claim_says_nothing(capsys):
    with prose_check():
        stated(1, "1")
    assert capsys.readouterr().out == ""


def test_a_reader_can_interrupt_a_check():
    with pytest.raises(KeyboardInterrupt), prose_check():
        raise KeyboardInterrupt
