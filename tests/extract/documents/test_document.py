from tests.extract.helpers import items_of, run


def test_a_long_pages_text_is_there_again_after_its_tree_is_built():
    body = f"<html><h1>Té</h1><!--{'x' * 2**20}--><p>été 7"
    fields = {"title": "h1", "number": {"regex": r"été (\d)"}}
    assert items_of(run({"fields": fields}, body)) == [{"title": "Té", "number": "7"}]
