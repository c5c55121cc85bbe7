"""Which group of a robots.txt is ours, and which paths it allows."""

import pytest

from crawlerhub.crawl.state.robots_rules import RobotsRules

OURS = "crawlerhub/0.1"
POLITE = "Mozilla/5.0 (compatible; Foo-Bot/1.0; +http://shop.example/spider)"


@pytest.mark.parametrize(
    ("name", "agent", "chosen"),
    [
        ("crawl", OURS, False),
        ("crawler", OURS, False),
        ("hub", OURS, False),
        ("crawlerhub-news", OURS, False),
        ("", OURS, False),
        ("CrawlerHub", OURS, True),
        ("crawlerhub/2.0", OURS, True),
        ("crawlerhub* # us", OURS, True),
        ("foo-bot", POLITE, True),
        ("foo", POLITE, False),
        ("spider", POLITE, False),
        ("Mozilla/4.0", POLITE, False),
        ("Sogou web spider", "Sogou web spider/4.0", True),
    ],
)
def test_a_group_is_ours_only_if_it_names_a_whole_product(name, agent, chosen):
    text = f"User-agent: {name}\nAllow: /\n\nUser-agent: *\nDisallow: /"
    assert RobotsRules(text.encode(), agent).allows("http://shop.test/") is chosen


@pytest.mark.parametrize(
    ("lines", "allowed", "forbidden"),
    [
        ("Disallow: /|Allow: /index.html", "/index.html /robots.txt", "/ /a"),
        ("Disallow: /a|Allow: /a|Disallow: /a/b", "/a /A/b", "/a/b /a/bc"),
        ("Disallow: /*.gif$|Disallow: /x$", "/a.gif?1 /xy", "/a.gif /a.gif.gif /x /x#y"),
        ("Disallow: /*?*s=|Disallow: /ab*b$", "/s= /ab", "/a?b&s=1 /abb"),
        ("Disallow: /a%2A|Disallow: /b%24|Disallow: /c$d", "/ax /b", "/a* /b$ /c$d"),
        ("Disallow: /%62az|Disallow: /ツ|Disallow: /a%2fb", "/a/b", "/baz /%e3%83%84 /a%2Fb"),
        ("Disallow: /%D6%D0", "/%CE%C4", "/%d6%d0"),
        ("Disallow:|User-agent: other|Disallow: /", "/", ""),
        ("Disallow: /a|User-agent: other|Disallow: /b|User-agent: *|Disallow: /c", "/b", "/a /c"),
        ("Sitemap: /s|Noindex: /n||User-agent: other||Disallow: /a", "/n", "/a"),
        ("Crawl-delay: 1|User-agent: other|Disallow: /a", "/", "/a"),
        ("Crawl-delay: 1||User-agent: other|Disallow: /", "/", ""),
        (" DISALLOW : /a # not /b|disalow /c|Disallowed: /d", "/b /d", "/a /c"),
        ("Disallow: /|User-agent: crawlerhub", "/", ""),
        ("Disallow: /" + "*a" * 200 + "b", "/" + "a" * 5000, ""),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r", "\r\n"])
def test_the_longest_matching_rule_of_our_groups_decides(lines, line_end, allowed, forbidden):
    text = f"Disallow: /before|User-agent: *|{lines}".replace("|", line_end)
    rules, paths = RobotsRules(text.encode(), OURS), f"{allowed} {forbidden}".split()
    assert [path for path in paths if rules.allows(f"http://shop.test{path}")] == allowed.split()


@pytest.mark.parametrize(
    ("lines", "delay"),
    [
        ("User-agent: *|Crawl-delay: 2.5", 2.5),
        ("User-agent: other|Crawl-delay: 9|User-agent: *|Disallow: /a", 0),
        ("User-agent: *|Crawl-delay: nan|Crawl-delay: soon|Crawl-delay: -1", 0),
    ],
)
def test_a_delay_is_for_the_names_above_it(lines, delay):
    assert RobotsRules(lines.replace("|", "\n").encode(), OURS).delay == delay


@pytest.mark.parametrize("setting", ["Crawl-delay: 0", "Request-rate: 1/5"])
def test_an_empty_line_after_a_setting_ends_its_group(setting):
    text = f"User-agent: *\n{setting}\n\nUser-agent: Bad\nDisallow: /"
    assert RobotsRules(text.encode(), OURS).allows("http://a.test/b")


@pytest.mark.parametrize("line", ["Disallow:\xa0/b", "Disallow: /b\u3000"])
def test_other_kinds_of_space_are_no_part_of_a_path(line):
    assert not RobotsRules(f"User-agent: *\n{line}".encode(), OURS).allows("http://a.test/b")
