from unittest.mock import Mock

from crawlerhub.errors import StorageError
from crawlerhub.hub.services.failures import logging_failures


def test_an_error_is_logged_once_until_the_work_succeeds_or_fails_in_another_way(caplog):
    full = StorageError("Disk full.")
    attempt = logging_failures(Mock(side_effect=[full, full, 7, full, KeyError(1)]), "Held up: ")
    assert [attempt() for _ in range(5)] == [None, None, 7, None, None]
    assert [(record.message, bool(record.exc_info)) for record in caplog.records] == [
        ("Held up: Disk full.", False),
        ("Held up: Disk full.", False),
        ("Held up: 1", True),
    ]
