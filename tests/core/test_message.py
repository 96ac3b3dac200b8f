"""Messages keep literal text apart from typed values."""

import pytest

from hermes_mcp_lint.core.message import (
    Value,
    ValueKind,
    build_message,
    format_key_path,
    format_list,
    format_suggestion,
    join_texts,
)


def test_format_spec_selects_the_kind():
    assert build_message(t"{'a'} and {'b':name}").parts == (
        Value("a", ValueKind.VALUE),
        " and ",
        Value("b", ValueKind.NAME),
    )


def test_unknown_format_spec_is_rejected():
    with pytest.raises(ValueError, match="secret"):
        build_message(t"{'a':secret}")


def test_only_small_integers_are_literal():
    assert build_message(t"{999} {1000} {True}").render(lambda value: "*") == "999 * *"


def test_nested_texts_keep_their_values():
    inner = t"`{'a':name}`"
    message = join_texts(", ", [t"<{inner}>", "b", format_list(["c"])])
    assert message.render(lambda value: value.text.upper()) == "<`A`>, b, `C`"


@pytest.mark.parametrize(
    ("items", "expected"),
    [
        ("", ""),
        ("a", "`a`"),
        ("ab", "`a` and `b`"),
        ("abcd", "`a`, `b`, `c` and `d`"),
        ("abcde", "`a`, `b`, `c` and 2 more"),
    ],
)
def test_format_list(items, expected):
    assert str(format_list(items)) == expected


def test_subjects_include_omitted_items_and_exclude_public_text():
    assert build_message(t"{format_list('abcde')} {'f':public} {'g':output} {'h'}").subjects == set("abcdeh")


def test_format_key_path():
    assert str(format_key_path(("tools", "include", 1))) == "`tools.include[1]`"


def test_suggestion_is_empty_without_a_similar_name():
    assert str(format_suggestion("timout", ["timeout"])) == "; did you mean `timeout`?"
    assert not format_suggestion("url", ["timeout"])
