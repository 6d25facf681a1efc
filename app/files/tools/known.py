"""The tools, by the name that `--format` takes."""

from app.files.tools import argilla, doccano, label_studio, prodigy

TOOLS = {
    "label-studio": label_studio.TOOL,
    "doccano": doccano.TOOL,
    "prodigy": prodigy.TOOL,
    "argilla": argilla.TOOL,
}
# The most distinctive first.
READERS = (label_studio.TOOL, label_studio.FLAT_TOOL, argilla.TOOL, prodigy.TOOL, doccano.TOOL)
