import sqlite3
from contextlib import closing

import pytest

from crawlerhub.config import Config
from crawlerhub.connect import open_local_hub
from crawlerhub.hub.db import rows
from tests.hub.row_types import check_for, columns_of, misfits

TABLES = {
    "baselines": rows.BaselineRow,
    "changes": rows.ChangeRow,
    "datasets": rows.DatasetRow,
    "hosts": rows.HostRow,
    "items": rows.ItemRow,
    "newcomers": rows.NewcomerRow,
    "outputs": rows.OutputRow,
    "runs": rows.RunRow,
    "schedules": rows.ScheduleRow,
    "ticks": rows.TickRow,
    "urls": rows.UrlRow,
    "workers": rows.WorkerRow,
}


@pytest.mark.parametrize("table", TABLES)
def test_the_type_of_a_table_has_its_columns_and_allows_null_where_it_does(table, tmp_path):
    open_local_hub(Config(db=f"sqlite:///{tmp_path}/hub.db")).close()
    sql = 'SELECT name, NOT ("notnull" OR pk) FROM pragma_table_info(?)'
    with closing(sqlite3.connect(tmp_path / "hub.db")) as database:
        nullable = dict(database.execute(sql, [table]))
    columns = columns_of(TABLES[table]).items()
    assert {name: check_for(kind)(None) for name, kind in columns} == nullable


def test_a_missing_column_and_a_wrong_value_are_misfits():
    assert misfits({"name": "shop.test", "rest_until": None}, rows.HostRow) == [
        "rest_until",
        "pace",
        "refusing",
    ]
