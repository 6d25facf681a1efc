"""What a page says where a command names a flag, another command or an environment variable.

Messages are written for the command line. They are joined into longer ones, and a job's is stored, long
before it is known who will read them. So a page rewords them as it shows them, by the table below.
"""

import re

_ADMIN = "Whoever starts Stancelab"

# `{}` stands for one word, which the page's wording may repeat with a capital, as its labels have.
REWORDED = {
    # Importing
    ' (--{}-column "")': "",
    " (--predictions NAME)": "",
    'with --label-column "".': "with no label column.",
    "name it with --{}-column.": "choose it under “{} column”.",
    "name their column with --{}-column.": "choose it under “{} column”.",
    "Choose one with --{}-column.": "Choose one under “{} column”.",
    "For several analysts, use --{}-column.": "For several analysts, choose an “{} column”.",
    " with --label-map, such as {}.": ".",
    " with --label-map.": ".",
    "Name one with --target.": "Choose a target in the sidebar, or a target column.",
    "name its encoding with --encoding.": "choose it under “Encoding”.",
    "Only --audit replaces those.": "To replace those, import the file as an audit.",
    # Scope and exports
    ", or with `stancelab exclude --undo all`": "",
    " `stancelab export --details` names them.": " An export with details names them.",
    ", or with `stancelab predict`": "",
    "Leave out --wide.": "Do without a set of columns for each target.",
    "`stancelab exclude` lists that rule, and can undo it.": (
        "You can bring them back under Manage texts, in Scope."
    ),
    "To get those texts too, add --details.": "An export with details has those texts too.",
    # Models
    "Choose with --target.": "Choose one target.",
    "Run `stancelab train`.": "Train one first.",
    "Name it in STANCELAB_BACKBONE.": f"{_ADMIN} can add it.",
    "Set STANCELAB_BACKBONE to the model's.": f"Choose the file's model on Train. {_ADMIN} can add it there.",
    "Name it in STANCELAB_SECOND_BACKBONE.": f"{_ADMIN} can name one.",
    "STANCELAB_DEVICE is": "The device that Stancelab was started with is",
    # Language models
    "Use STANCELAB_LLM_KEY.": f"{_ADMIN} can give it a key.",
    "STANCELAB_LLM_KEY holds": "The key that Stancelab was started with holds",
    "STANCELAB_LLM_TIMEOUT allows it more.": f"{_ADMIN} can allow it more.",
    "the key in STANCELAB_LLM_KEY.": "the key that Stancelab was started with.",
    "Put it in STANCELAB_LLM_KEY.": f"{_ADMIN} can give it one.",
    # The workspace
    ", or raise its max_connections.": ", or tell whoever runs it.",
    "Bring back a backup with `stancelab restore FILE --replace`.": f"{_ADMIN} can bring back a backup.",
    "whether `stancelab backup` can make a new one.": "whether a new one can be made.",
    "run `stancelab serve` with the new one first.": "start the app with the new one first.",
}
_PATTERNS = {
    re.compile(r"(\S+?)".join(map(re.escape, said.split("{}")))): instead
    for said, instead in REWORDED.items()
}


def for_page(message: str) -> str:
    for pattern, instead in _PATTERNS.items():
        for found in pattern.finditer(message):
            message = message.replace(found[0], instead.format(*map(str.title, found.groups())))
    return message
