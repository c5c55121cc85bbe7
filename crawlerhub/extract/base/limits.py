"""The limits on the time and memory that one page may take."""

# A page gets this much CPU time, and a tenth more for each megabyte, up to twice as much.
SECONDS = 10.0
CLOCK = 2  # However busy the machine is, a page ends after CLOCK times SECONDS by the clock.
REGEX_SECONDS = 2.0  # One regex search may take this long.
DEPTH = 5_000  # HTML elements may nest this deep.
MARKDOWN_DEPTH = 500  # An element that is read as Markdown may nest this deep.
MARKDOWN_COPIES = 200_000_000  # Converting it may copy this many characters.
DATA_DEPTH = 100  # Lists and objects in an item may nest this deep.
XML_BASES = 32  # This many values of xml:base may apply to one element.
UNPACKED_BYTES = 64 * 2**20  # A gzipped file may unpack to this; a sitemap may hold 50 MB.
TABLE_COLUMNS = 100_000
TABLE_CELLS = 5_000_000  # A cell counts once for each place that it spans.
REQUESTS = 1_000  # The `request` values of one page may ask for this many different pages.
JOINED_PAGES = 1_000  # This many pages may be merged, or views be clicked through.
REFERENCE_HOPS = 4  # In structured data, this many references in a row are filled in.
REFERRED_VALUES = 500_000  # A page's references may repeat this many values in all.
PDF_PAGES = 2_000
WORKBOOK_BYTES = 256 * 2**20  # A workbook may unpack to this.
WORKBOOK_CELLS = 2_000_000  # The empty cells between those in use count too.
CALENDAR_BYTES = 5 * 2**20
CHILD_BYTES = 4 * 2**30  # The child process may use this much memory.

# Code in C cannot be interrupted, so a page stays in this process only if its worst case is short.
INLINE_TAGS = 30_000  # More tags may nest so deep that parsing them is slow.
INLINE_STEPS = 50_000_000  # One selector may visit this many nodes.

# XPath runs on lexbor's tree, in Python, until it has taken these steps. Then lxml takes over.
XPATH_STEPS_PER_ELEMENT = 12  # These take about as long as copying an element for lxml does.
XPATH_STEPS_PER_QUERY = 50  # Each query adds these, which take about as long as a call to lxml.
XPATH_STEPS = 500_000  # No more are ever in hand, since a query does not look at the clock.

# A worker's event loop has other work, so it keeps a page only within these.
TRIAL_SECONDS = 0.7  # This is CPU time.
TRIAL_BYTES = 4 * 2**20
TRIAL_UNCLOSED = 8_000  # More start tags than end tags may mean that elements nest so deep.
TRIAL_TAG_LENGTH = 20_000  # Parsing a tag takes time in the square of its attributes.
