"""The handler against a server that sends exact bytes, well-formed or not."""

import asyncio
import random
from contextlib import suppress

import pytest
from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadCancelledError, DownloadFailedError, ResponseDataLossError

from crawlerhub.crawl.handler import CurlHandler
from crawlerhub.crawl.handler.body import Body
from crawlerhub.crawl.handler.turns import TURN_BYTES

pytestmark = pytest.mark.slow

CLOSE = b""
OK = b"HTTP/1.1 200 OK\r\n"
HELLO = OK + b"Content-Length: 5\r\n\r\nhello"
CHUNKED = OK + b"Transfer-Encoding: chunked\r\n\r\n"


class Server:
    """Gives each request the next of its answers: bytes, or a list of pieces that may CLOSE."""

    def __init__(self, *answers):
        self.answers, self.heard, self.connections, self.open = list(answers), [], 0, set()

    async def _serve(self, reader, writer):
        self.connections += 1
        self.open.add(task := asyncio.current_task())
        with suppress(OSError, EOFError):
            while True:
                self.heard.append(await reader.readuntil(b"\r\n\r\n"))
                answer = self.answers.pop(0)
                for piece in answer if isinstance(answer, list) else [answer]:
                    if piece == CLOSE:
                        raise EOFError
                    writer.write(piece)
                    await asyncio.sleep(0.001)
        writer.close()
        self.open.remove(task)

    def talk(self, conversation):
        async def main():
            http = CurlHandler(Crawler(Spider, {"DOWNLOAD_MAXSIZE": 100, "DOWNLOAD_TIMEOUT": 5}))

            def get(path="/", user="", **options):
                url = f"http://{user}127.0.0.1:{self.port}{path}"
                meta = {"verbatim_url": True} | options.pop("meta", {})
                return http.download_request(Request(url, meta=meta, **options))

            async with await asyncio.start_server(self._serve, "127.0.0.1", 0) as server:
                self.port = server.sockets[0].getsockname()[1]
                try:
                    return await conversation(get)
                finally:
                    await http.close()
                    await asyncio.sleep(0.02)  # The server may have yet to accept a connection.
                    await asyncio.gather(*self.open)

        return asyncio.run(main())


@pytest.mark.parametrize(
    "answer",
    [
        [HELLO[at : at + 1] for at in range(len(HELLO))],
        CHUNKED + b"2\r\nhe\r\n3;note=1\r\nllo\r\n0\r\nTrailer: 1\r\n\r\n",
        CHUNKED + b"5  \r\nhello\r\n0\r\n\r\n",
        OK + b"Content-Length: 2\r\n" + CHUNKED[len(OK) :] + b"5\r\nhello\r\n0\r\n\r\n",
        [b"HTTP/1.0 200 OK\r\n\r\nhel", b"lo", CLOSE],
        b"HTTP/1.1 200\nContent-Length: 5\n\nhello",
        [b"HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n", b"HTTP/1.1 100 Go\r\n\r\n" + HELLO],
        OK + b"Upgrade: h2\r\nConnection: Upgrade\r\n" + HELLO[len(OK) :],
        OK + b"Folded: a\r\n b\r\nOdd: \x01\xe9\r\nEmpty:\r\n" + HELLO[len(OK) :],
        b"http/1.1  200  \xe9\r\n" + HELLO[len(OK) :],
        b"HTTP/1.0 100 Go\r\n\r\n" + HELLO,
        OK + b"Content-Length: 5\r\n" + HELLO[len(OK) :],
        OK + b"Content-Length: 5, 5\r\n\r\nhello",
        OK + b"Transfer-Encoding: identity\r\n" + HELLO[len(OK) :],
        OK + b"A b: c\r\n\xe9: d\r\n: e\r\nF : g\r\n" + HELLO[len(OK) :],
        OK + b"Transfer-Encoding: chunked\t\r\n\r\n5; a=b c\nhello\n0;\nodd: trailer\n\n",
        CHUNKED[:-2] + b"Transfer-Encoding: identity\r\n\r\n5\r\nhello\r\n0\r\n\r\n",
        [CHUNKED, *(bytes([byte]) for byte in b"02\r\nhe\r\n3\r\nllo\r\n0\r\n\r\n")],
        HELLO + b" and more than it said",
        HELLO + OK + b"Content-Length: 5\r\n\r\nother",
    ],
)
def test_what_servers_send_is_read_and_leaves_nothing_for_the_next_request(answer):
    async def twice(get):
        return await get(), await get()

    first, second = Server(answer, OK + b"Content-Length: 4\r\n\r\nnext").talk(twice)
    assert (first.status, first.body, second.body) == (200, b"hello", b"next")
    assert not {b"Link", b"Trailer"} & set(first.headers)


@pytest.mark.parametrize(
    ("answer", "error", "words"),
    [
        (CLOSE, DownloadFailedError, "Empty reply"),
        ([OK + b"Content-", CLOSE], DownloadFailedError, "ended within the headers"),
        (b"SSH-2.0-server\r\n", DownloadFailedError, "not valid HTTP"),
        (CHUNKED + b"xyz\r\n", ResponseDataLossError, "chunk"),
        (CHUNKED + b"2\r\nhello\r\n0\r\n\r\n", ResponseDataLossError, "chunk"),
        (b"HTTP/1.1 000 None\r\n\r\n", DownloadFailedError, "not valid HTTP"),
        (b"HTTP/1.1 101 Switching\r\n\r\n", DownloadFailedError, "another protocol"),
        (OK + b"Content-Length: 3\r\n" + HELLO[len(OK) :], DownloadFailedError, "Content-Length"),
        (OK + b"Content-Length: -1\r\n\r\n", DownloadFailedError, "Content-Length"),
        ([OK + b"Transfer-Encoding: gzip\r\n\r\n\x1f\x8b", CLOSE], DownloadFailedError, "gzip"),
        ([OK + b"Content-Length : 9\r\n\r\nhello", CLOSE], ResponseDataLossError, "ended early"),
        (b"HTTP/1.1 100 Go\r\n\r\n" * 20_000, DownloadFailedError, "response headers"),
        (OK + b"A: b\r\n" * 100_000, DownloadFailedError, "response headers"),
        (CHUNKED + b"0\r\n" + b"A: b\r\n" * 100_000, DownloadFailedError, "response headers"),
        ([HELLO[:-1], CLOSE], ResponseDataLossError, "missing|remaining"),
        ([CHUNKED + b"5\r\nhello\r\n", CLOSE], ResponseDataLossError, "missing|remaining"),
        (OK + b"Content-Length: 101\r\n\r\n", DownloadCancelledError, "download max size"),
        (CHUNKED + b"5\r\nhello\r\n" * 21, DownloadCancelledError, "download max size"),
        ([CHUNKED + b"5\r\nhello\r\n0\r\n", CLOSE], ResponseDataLossError, "remaining"),
        (b"\r\n" + HELLO, DownloadFailedError, "not valid HTTP"),
        (OK + b"no colon\r\n" + HELLO[len(OK) :], DownloadFailedError, "without colon"),
        (OK + b"Etag: a\0b\r\n" + HELLO[len(OK) :], DownloadFailedError, "not valid HTTP"),
    ],
    ids=range(22),
)
def test_a_broken_answer_is_an_error_that_names_the_cause(answer, error, words):
    with pytest.raises(error, match=words):
        Server(answer).talk(lambda get: get())


def test_answers_without_a_body_keep_the_connection():
    async def all_three(get):
        return [(await get(method=method)).body for method in ("HEAD", "GET", "GET")]

    length = b"Content-Length: 5000\r\n\r\n"
    server = Server(OK + length, b"HTTP/1.1 304 Same\r\n" + length, HELLO)
    assert server.talk(all_three) == [b"", b"", b"hello"]
    assert server.connections == 1


def test_a_get_is_repeated_when_an_idle_connection_has_gone_but_a_post_is_not():
    async def conversation(get):
        await get()
        assert (await get()).body == b"hello"
        with pytest.raises(DownloadFailedError):
            await get(method="POST")

    server = Server(HELLO, CLOSE, HELLO, CLOSE)
    server.talk(conversation)
    assert [request.split()[0] for request in server.heard] == [b"GET"] * 3 + [b"POST"]
    assert b"Content-Length: 0\r\n" in server.heard[-1]


@pytest.mark.parametrize(
    "stale",
    [
        [b"HTTP/1.1 408 Timeout\r\nConnection: close\r\nContent-Length: 0\r\n\r\n", CLOSE],
        [b"\r\n", CLOSE],
        b"</html>" + OK + b"Content-Length: 5\r\n\r\nother",
    ],
)
def test_what_is_left_on_an_idle_connection_is_not_taken_for_the_answer(stale):
    async def twice(get):
        await get()
        return await get()

    assert Server(HELLO, stale, HELLO).talk(twice).body == b"hello"


def test_a_post_takes_another_connection_if_the_idle_one_has_ended():
    async def conversation(get):
        await get()
        await asyncio.gather(*server.open)
        return await get(method="POST")

    server = Server([HELLO, CLOSE], HELLO)
    assert server.talk(conversation).body == b"hello"


def test_a_response_names_its_address_and_protocol_and_says_if_its_end_is_unsure():
    async def twice(get):
        return await get(), await get()

    sure, unsure = Server(HELLO, [b"HTTP/1.0 200 OK\r\n\r\nhello", CLOSE]).talk(twice)
    assert (sure.protocol, sure.flags, sure.certificate) == ("HTTP/1.1", [], None)
    assert (unsure.protocol, unsure.flags) == ("HTTP/1.0", ["partial"])
    assert sure.ip_address.is_loopback


def test_a_folded_header_is_one_value_that_may_be_sent_back():
    answer = OK + b"Etag: a\r\n\tb c d\r\n" + HELLO[len(OK) :]
    assert Server(answer).talk(lambda get: get()).headers["Etag"] == b"a b c d"


def test_repeated_headers_are_all_kept_under_scrapys_names():
    answer = OK + b"set-cookie: a=1\r\nSET-COOKIE:  b=2 \r\n" + HELLO[len(OK) :]
    response = Server(answer).talk(lambda get: get())
    assert response.headers.getlist("Set-Cookie") == [b"a=1", b"b=2"]


def test_a_url_gives_its_host_its_login_and_a_target_that_is_one_word():
    server = Server(HELLO)
    server.talk(lambda get: get("?q=a b\r\né#part", "me:p%40ss@"))
    assert server.heard[0].decode().split("\r\n")[:3] == [
        "GET /?q=a%20b%0D%0A%C3%A9 HTTP/1.1",
        f"Host: 127.0.0.1:{server.port}",
        "Authorization: Basic bWU6cEBzcw==",
    ]


@pytest.mark.parametrize(
    "options", [{"headers": {"A": "b\r\nC: d"}}, {"headers": {"A: b": "c"}}, {"method": "GET /"}]
)
def test_text_cannot_start_a_header_of_its_own(options):
    server = Server()
    with pytest.raises(DownloadFailedError, match=r"line break|no HTTP method"):
        server.talk(lambda get: get(**options))
    assert not server.connections


@pytest.mark.parametrize("size", [TURN_BYTES + 1, 9 * TURN_BYTES])
@pytest.mark.parametrize("framing", ["length", "chunks", "identity", "close"])
def test_long_bodies_take_turns_and_arrive_whole_or_are_refused(framing, size):
    body, length = random.Random(1).randbytes(size), b"Content-Length: %d\r\n\r\n" % size
    answer = {
        "length": [OK + length + body],
        "chunks": [CHUNKED + b"%x\r\n%b\r\n0\r\n\r\n" % (size, body)],
        "identity": [OK + b"Transfer-Encoding: identity\r\n" + length + body],
        "close": [OK + b"\r\n" + body, CLOSE],
    }[framing]

    async def conversation(get):
        limits = [size] * 4 + [size - 1]
        fetches = (get(meta={"download_maxsize": limit}) for limit in limits)
        return await asyncio.gather(*fetches, return_exceptions=True)

    *whole, refused = Server(*[answer] * 5).talk(conversation)
    assert [response.body == body for response in whole] == [True] * 4
    assert isinstance(refused, DownloadCancelledError)


def test_a_fast_body_leaves_the_event_loop_between_its_turns(monkeypatch):
    sizes, add = [0], Body.add

    def note(body, data):
        sizes[-1] += len(data)
        return add(body, data)

    async def conversation(get):
        fetch = asyncio.create_task(get(meta={"download_maxsize": 0}))
        while not fetch.done():
            sizes.append(0)
            await asyncio.sleep(0)
        return sum(sizes), max(sizes)

    monkeypatch.setattr(Body, "add", note)
    total, most = Server([OK + b"\r\n" + b"x" * 40 * TURN_BYTES, CLOSE]).talk(conversation)
    assert (total, most < 3 * TURN_BYTES) == (40 * TURN_BYTES, True)
