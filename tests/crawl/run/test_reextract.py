"""Re-extraction leaves the user's pipelines alone until it can do its work."""

from tests.crawl.helpers import rule
from tests.sites import page


def test_a_rule_that_cannot_be_compiled_opens_no_pipeline(project, site):
    site["/"] = page("index")
    project.write("shout.py", 'import crawlerhub\ncrawlerhub.cleaner("shout")(str.upper)\n')
    project.settings("""
        class Mine:
            def open_spider(self):
                self.file = open("mine.txt", "w", buffering=1)

            def process_item(self, item):
                print(item["title"], file=self.file)
                return item

        ITEM_PIPELINES = {"mine.Mine": 1}
    """)
    pages = {"page": {"fields": {"title": {"css": "h1", "clean": "shout"}}}}
    path = project.rule("shop", rule(site.url, pages=pages))
    project.crawl("shop", env={"CRAWLERHUB_PLUGINS": "shout"})
    path.unlink()

    assert "shout" in project.cli("reextract", "shop", status=2).err
    assert (project.folder / "mine.txt").read_text() == "INDEX\n"
