"""Calls the downloader middlewares. Scrapy wraps each result, at more cost than most calls have."""

from collections.abc import Awaitable, Callable
from types import CoroutineType
from typing import Any

from scrapy import Request
from scrapy.core.downloader.middleware import DownloaderMiddlewareManager as Manager
from scrapy.exceptions import _InvalidOutput
from scrapy.http import Response
from scrapy.utils.defer import ensure_awaitable
from scrapy.utils.python import global_object_name


async def process_request(
    manager: Manager, request: Request, download: Callable[[Request], Awaitable[Response]]
) -> Any:
    method: Any
    takes_spider = manager._mw_methods_requiring_spider
    for method in manager.methods["process_request"]:
        if takes_spider and method in takes_spider:
            result = method(request=request, spider=manager._spider)
        else:
            result = method(request=request)
        if type(result) is CoroutineType:
            result = await result
        elif result is not None:
            result = await ensure_awaitable(result, _warn=global_object_name(method))
        if result is not None:
            return _checked(result, method, "None, Response or Request")
    return await download(request)


async def process_response(manager: Manager, response: Any, request: Request) -> Any:
    if response is None:
        raise TypeError("Received None in process_response")
    if isinstance(response, Request):
        return response
    method: Any
    takes_spider = manager._mw_methods_requiring_spider
    for method in manager.methods["process_response"]:
        if takes_spider and method in takes_spider:
            result = method(request=request, response=response, spider=manager._spider)
        else:
            result = method(request=request, response=response)
        if type(result) is CoroutineType:
            result = await result
        elif result is not response:
            result = await ensure_awaitable(result, _warn=global_object_name(method))
        if result is not response:
            response = _checked(result, method, "Response or Request")
            if isinstance(response, Request):
                break
    return response


def _checked(result: object, method: Callable[..., Any], wanted: str) -> Request | Response:
    if not isinstance(result, Request | Response):
        got = type(result).__name__
        raise _InvalidOutput(f"Middleware {method.__qualname__} must return {wanted}, got {got}")
    return result
