"""Seeded random inputs, checked against Python."""

import json
import random
import re
import statistics
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction

import pytest

from snowstack.model.errors import SqlError
from snowstack.model.names import string_literal

EXACT = Context(prec=80, rounding=ROUND_HALF_UP)


def some_number(rng):
    digits, scale = rng.randint(1, 9), rng.choice((0, 0, 2, 5, 7, 18))
    value = Decimal(rng.randrange(1, 10 ** (digits + scale)) * rng.choice((1, -1))).scaleb(-scale)
    return value, scale, f"'{value:f}'::number({digits + scale},{scale})"


def rounded(value, scale):
    return value.quantize(Decimal(1).scaleb(-scale), context=EXACT)


def test_arithmetic_is_exact_at_the_documented_scale(empty_db):
    rng = random.Random(1)
    for _ in range(150):
        (a, s, left), (b, t, right) = some_number(rng), some_number(rng)
        places = rng.randint(-3, 6)
        sql = f"select a+b, a*b, a/b, a%b, round(a, {places}) from (select {left} a, {right} b)"
        assert empty_db.run(sql) == [
            (
                EXACT.add(a, b),
                rounded(EXACT.multiply(a, b), min(s + t, max(s, t, 12))),
                rounded(EXACT.divide(a, b), max(s, min(s + 6, 12))),
                EXACT.remainder(a, b),
                rounded(a, places),
            )
        ], sql


def test_any_text_survives_literals_keys_and_variants(empty_db):
    rng = random.Random(2)
    pieces = [*"'\"\\{}[]$%.*,:\n\té😀 a1", "--", "lambda ", "{0}", "1.0", "SELECT", "random("]
    for _ in range(100):
        text = "".join(rng.choices(pieces, k=rng.randint(1, 8)))
        literal = string_literal(text)
        sql = f"""select t || {literal}, object_construct({literal}, t),
            object_construct(t, t)[t]::text, parse_json(to_json([t]))[0]::text,
            {{{literal}: 1}}[{literal}]::int from (select {literal} t)"""
        [(doubled, made, *rest)] = empty_db.run(sql)
        assert (doubled, json.loads(made), rest) == (text * 2, {text: text}, [text, text, 1]), sql


def test_values_come_back_from_a_variant_unchanged(empty_db):
    rng = random.Random(3)
    for _ in range(50):
        value, scale, number = some_number(rng)
        real = rng.uniform(-1, 1) * 10 ** rng.randint(-20, 20)
        moment = datetime(1990, 1, 1) + timedelta(microseconds=rng.randrange(10**15))
        made = f"[{number}, '{real}'::float, '{moment}'::timestamp]"
        sql = (
            f"select v[0]::number(38,{scale}), v[1]::float, v[2]::timestamp from (select {made} v)"
        )
        assert empty_db.run(sql) == [(value, real, moment)]


def test_damaged_sql_gives_only_sql_errors(empty_db):
    queries = [
        "select a , sum ( b ) over ( order by a rows 1 preceding ) from ( select 1 a , 2 b )",
        "with c as ( select [ 1 ] v ) select f . value : x :: int from c , lateral flatten ( v ) f",
        "select * exclude a from ( select 1 a , 'k' k , 2 x ) pivot ( max ( x ) for k in ( 'k' ) )",
        "select case when 1 in ( 1 ) then dateadd ( day , 1 , current_date ) end union select null",
    ]
    rng, words = random.Random(4), " ".join(queries).split()
    refused = 0
    for _ in range(600):
        tokens = rng.choice(queries).split()
        place = rng.randrange(len(tokens))
        tokens[place : place + rng.randint(0, 2)] = rng.choices(words, k=rng.randint(0, 2))
        try:
            empty_db.run(" ".join(tokens))
        except SqlError:
            refused += 1
    assert refused > 300


def some_json(rng, depth=2):
    """Text with every kind of number, and with what only Snowflake takes for JSON."""
    digits = str(rng.randrange(10 ** rng.choice((1, 3, 16, 19, 37, 38, 39))))
    scalars = [
        rng.choice(("", "-")) + digits + rng.choice(("", ".0", ".250", "e2", ".5E-3")),
        f"0.{'0' * rng.randrange(8)}{digits}",
        rng.choice(('"1e2, 1.50]"', r'"\"\\"', "'it\\'s, \"1.0\"'", "TRUE", "null", "undefined")),
    ]
    if not depth or rng.random() < 0.3:
        return rng.choice(scalars)
    members = [some_json(rng, depth - 1) for _ in range(rng.randrange(4))]
    if rng.random() < 0.5:
        return "[" + rng.choice((",", " , ", ",,")).join(members) + rng.choice(("]", " ]", ",]"))
    keys = rng.sample(('"b"', "a ", "'c'", '"1.0"'), len(members))
    return "{" + ", ".join(map("{}: {}".format, keys, members)) + "}"


def test_a_column_of_json_is_read_as_a_constant_is(empty_db):
    rng = random.Random(5)
    texts = [string_literal(f"[{some_json(rng)}]") for _ in range(300)]
    rows = ", ".join(f"({text}, parse_json({text})::text)" for text in texts)
    sql = f"select $1, parse_json($1)::text, $2 from values {rows}"
    assert [row for row in empty_db.run(sql) if row[1] != row[2]] == []


def some_pattern(rng, depth=2):
    def item():
        atom = rng.choice(("a", "b", "ab", ".", "[^a]", " "))
        atom = f"({some_pattern(rng, depth - 1)})" if depth and rng.random() < 0.4 else atom
        return atom + rng.choice(("", "", "", "?", "*", "+", "{1,2}"))

    branches = ("".join(item() for _ in range(rng.randint(1, 2))) for _ in range(rng.randint(1, 2)))
    return "|".join(branches)


def test_a_search_finds_the_longest_match_or_is_refused(empty_db):
    rng = random.Random(6)
    refusals = []
    for _ in range(300):
        pattern, text = some_pattern(rng), "".join(rng.choices("aab ", k=6))
        pieces = (text[start:end] for start in range(7) for end in range(6, start - 1, -1))
        longest = next((piece for piece in pieces if re.fullmatch(pattern, piece)), None)
        sql = f"select regexp_substr('{text}', '{pattern}')"
        try:
            assert empty_db.run(sql) == [(longest,)], sql
        except SqlError as error:
            refusals.append(error.message)
    assert len(refusals) < 60
    assert all("not its longest" in message for message in refusals)


def test_deviation_is_right_at_any_size(empty_db):
    rng = random.Random(11)
    for _ in range(60):
        scale, centre = rng.choice((0, 2, 9, 18)), rng.choice((1, -1)) * 10 ** rng.randint(0, 37)
        spread = 10 ** min(rng.randint(scale + 4, 40), 37)
        digits = [centre + rng.randint(-spread, spread) for _ in range(5)]
        numbers = [Decimal(each).scaleb(-scale, EXACT) for each in digits]
        rows = ", ".join(f"('{each:f}'::number(38,{scale}))" for each in numbers)
        [(deviation,)] = empty_db.run(f"select stddev(column1) from values {rows}")
        assert deviation == pytest.approx(statistics.stdev(map(Fraction, numbers)), rel=1e-12)
