"""What one page may cost."""

SECONDS = 10.0  # of CPU for a page, and a tenth more for each megabyte, up to twice as much
CLOCK = 2  # times SECONDS is the most by the clock, however busy the machine is
REGEX_SECONDS = 2.0  # for one search
DEPTH = 5_000  # of elements in HTML
DATA_DEPTH = 100  # of lists and objects in an item
UNPACKED_BYTES = 64 * 2**20  # of a gzipped file; the sitemap protocol allows 50 MB
TABLE_CELLS = 5_000_000  # with spans filled in
CHILD_BYTES = 4 * 2**30  # of memory in the child process

# Code in C cannot be interrupted, so a page stays in this process only if its worst case is short.
INLINE_TAGS = 30_000  # parsing takes time in the square of the nesting
INLINE_STEPS = 50_000_000  # the most nodes that one selector may visit
