"""The rule file that a new task begins as."""

from crawlerhub.rules.yaml.hints import quoted

SCHEMA_FILE = ".schema.json"
SCHEMA_LINE = f"# yaml-language-server: $schema=./{SCHEMA_FILE}\n"

_STARTER = """\
# See what a page gives:  crawlerhub try {task} URL
# Crawl:                  crawlerhub run {task} -O items.jsonl

start: {url}

pages:
  # Start URLs get the first page type.
  page:
    # each: .product               # an item for each match; without it, one for the page
    fields:
      title: [h1, title]           # CSS or XPath; of a list, the first that is not empty
      # price: {{css: .price, as: number}}
      # image: {{css: img, attr: src, as: url}}
    # next: a.next                 # the next page of this type
    # follow: {{css: h3 a, to: detail}}

  # detail:
  #   fields:
  #     text: '#content'           # quote what holds a #, a [ or a {{

# scope:
#   max_pages: 100                 # a cap, while you try things out
# fetch:
#   delay: 0.25                    # seconds between requests to one host
"""


def starter(task: str, url: str) -> str:
    plain = not set(url) & set("#{}[] ") and not url.endswith(":")
    return SCHEMA_LINE + _STARTER.format(task=task, url=url if plain else quoted(url))
