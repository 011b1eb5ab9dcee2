"""One module for each format. Its `write(job)` fills `job.output` and returns what to open."""

FORMATS = ("html", "pdf", "slides", "notebooks")
