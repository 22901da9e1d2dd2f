"""Trying a few of a test's cases in `make test`, and all the others in `make test-slow`."""

from inspect import Parameter, signature

import pytest
from hypothesis import given, settings


def cases(values, everyday):
    """Return the values for `parametrize`, each of them slow unless it is in `everyday`."""
    assert all(each in values for each in everyday), "no such case"
    return [x if x in everyday else pytest.param(x, marks=pytest.mark.slow) for x in values]


def for_all(*strategies, everyday, slow):
    """Stand in for `given`, with one number of examples for each set of tests."""

    def decorate(check):
        @pytest.mark.parametrize("examples", cases([everyday, slow], [everyday]))
        def test(examples, **fixtures):
            settings(max_examples=examples)(given(*strategies)(check))(**fixtures)

        fixtures = list(signature(check).parameters.values())[: -len(strategies)]
        examples = Parameter("examples", Parameter.POSITIONAL_OR_KEYWORD)
        test.__signature__ = signature(check).replace(parameters=[*fixtures, examples])
        return test

    return decorate
