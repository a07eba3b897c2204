"""Each folder holds a project and the sandbox that a release left for it. None is ever edited.

After `sandbox up`, order 101 was inserted, GONE dropped, ORDERS granted to READER, a task resumed
that adds a row to TICKS every 10 minutes, and the clock advanced by 15. That of 0.2 also has
a function HALF whose body gives a NUMBER for its FLOAT.
"""

import json
import lzma
import shutil
from pathlib import Path

import pytest

from tests.projects import ProjectCopy


@pytest.fixture(params=sorted(Path(__file__).parent.glob("release-*")), ids=lambda path: path.name)
def project(request, tmp_path):
    root = shutil.copytree(request.param, tmp_path / "project")
    (root / ".snowstack").mkdir()
    (root / ".snowstack/dev.duckdb").write_bytes(
        lzma.decompress((root / "dev.duckdb.xz").read_bytes())
    )
    return ProjectCopy(root)


def rows(project, sql):
    records = json.loads(project.snowstack("sql", "--format", "json", sql).stdout)
    return [tuple(record.values()) for record in records]


def test_its_objects_carry_on(project):
    assert "No changes" in project.snowstack("sandbox", "up").stderr
    rows(project, "UNDROP TABLE SHOP.CORE.GONE; DELETE FROM SHOP.CORE.ORDERS WHERE ID = 1")
    project.snowstack("sandbox", "advance", "10m")
    answers = {
        "SELECT DETAIL:a[1]::FLOAT FROM ORDERS WHERE ID = 101": 2.5,
        "SELECT ID FROM BIG": 2,
        "SELECT TOTAL::INT FROM SALES": 25,
        "SELECT COUNT(*) FROM CHANGES WHERE ID = 101": 1,
        "SELECT COUNT(*) FROM TICKS": 2,
        "SELECT N FROM GONE": 7,
        "SELECT NUMBERS.NEXTVAL > 1": True,
    }
    values = ", ".join(f"({sql}) AS C{number}" for number, sql in enumerate(answers))
    assert rows(project, f"USE SCHEMA SHOP.CORE; SELECT {values}") == [tuple(answers.values())]
    assert "SELECT" in rows(project, "SHOW GRANTS TO ROLE READER")[0]


def test_an_edited_seed_replaces_the_rows_that_it_loaded(project):
    project.replace("seed-data/orders.csv", "1,10.00", "1,11.00")
    project.snowstack("sandbox", "up")
    orders = rows(project, "SELECT ID, TOTAL::INT FROM SHOP.CORE.ORDERS ORDER BY 1")
    assert orders == [(1, 11), (2, 20), (101, 5)]


@pytest.mark.parametrize("project", [Path(__file__).with_name("release-0.2")], indirect=True)
def test_a_function_that_can_no_longer_be_created_still_answers(project):
    assert rows(project, "SELECT SHOP.CORE.HALF(3)") == [(1.5,)]
