"""The output that sends notices through Apprise."""

import logging

import apprise

from crawlerhub.hub.outputs.notices import Notice
from crawlerhub.hub.outputs.targets.base import DeliveryError, Target

# Both would log parts of URLs, which hold secret keys here. Apprise's warnings become the output's
# error instead.
logging.getLogger("urllib3").setLevel(logging.ERROR)
logging.getLogger(apprise.LOGGER_NAME).propagate = False


def send(notices: list[Notice], target: Target) -> None:
    services = apprise.Apprise(asset=apprise.AppriseAsset(app_id="crawlerhub", async_mode=False))
    if not services.add(target.url):
        raise DeliveryError("Apprise knows no such URL: see its list of services")
    for notice in notices:
        result = services.notify(
            notice.body,
            notice.title,
            apprise.NotifyType.FAILURE if notice.alarming else apprise.NotifyType.INFO,
            apprise.NotifyFormat.TEXT,
            timeout=target.output.timeout,
        )
        if not result:
            raise DeliveryError(next((log.message for log in result.logs()), "it was not taken"))
