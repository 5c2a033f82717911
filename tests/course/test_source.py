import inspect
from unittest import mock

from primer_lib.course import show_source
from primer_lib.linear_model import LinearRegression, least_squares
from primer_lib.neural_network import EarlyStopping


def test_listing_is_the_real_source_under_its_public_module():
    with mock.patch("primer_lib.course._source.display") as display:
        show_source(least_squares, LinearRegression.fit)
    markdown = display.call_args.args[0]["text/markdown"]
    assert inspect.getsource(least_squares) in markdown
    assert markdown.count("# In primer_lib.linear_model\n") == 1
    assert "linear_model.LinearRegression\ndef fit(self" in markdown


def test_a_shared_class_is_listed_under_the_module_that_offers_it():
    with mock.patch("primer_lib.course._source.display") as display:
        show_source(EarlyStopping.should_stop)
    listing = display.call_args.args[0]["text/plain"]
    assert listing.startswith("# In primer_lib.neural_network.EarlyStopping\n")
