"""The parts that rules are made of: text files, templates, selectors and regexes."""
