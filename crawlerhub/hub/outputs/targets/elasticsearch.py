"""Elasticsearch takes the same requests as OpenSearch."""

from crawlerhub.hub.outputs.targets.opensearch import delete, send, stored_ids

__all__ = ["delete", "send", "stored_ids"]
