"""Whether a stance is still found in a long text. Synthetic: VAST's texts, buried in other comments.

    python -m benchmarks.long_texts

Encoded texts are cached, so the script can be stopped and started again. `--part` splits it among processes.
"""

import argparse
from dataclasses import replace

import numpy as np

from benchmarks import common, samples
from benchmarks.burying import POSITIONS, buried
from stance_engine.backbone.cache import Cache
from stance_engine.evaluation.metrics import score
from stance_engine.models.ridge import Transfer
from stance_engine.models.zero_shot import Reader
from stance_engine.question import Example


def truncated(reader: Reader, example: Example) -> Example:
    """The example, with its text cut to the opening that fits the model's window."""
    trunk = reader.scanner.trunk
    spans = trunk.tokens.encode(example.text)[1][: trunk.room(example.question) - 1]
    return replace(example, text=example.text[: spans[-1][1]])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--texts", type=int, default=300)
    parser.add_argument("--truncated", type=int, default=300, help="how many are also read truncated")
    parser.add_argument("--part", type=int, nargs=2, metavar=("K", "OF"), help="only read every OFth text")
    options = parser.parse_args()
    reader = Reader(common.backbone(), Cache(common.CACHE, common.CACHE_BYTES))
    forms: dict[str, list[Example]] = {}
    for number, (example, texts) in enumerate(buried(options.split, options.texts)):
        if options.part and number % options.part[1] != options.part[0]:
            continue
        long = {position: replace(example, text=texts[position]) for position in POSITIONS}
        cut = {f"{position}, truncated": truncated(reader, one) for position, one in long.items()}
        cut = cut | {"bare, of those truncated": example} if number < options.truncated else {}
        for name, form in {"bare": example, **long, **cut}.items():
            reader.read(form.question, [form.text])
            forms.setdefault(name, []).append(form)
    if options.part:
        return
    sources = samples.examples("vast", samples.split("vast", "train"))
    read = reader.read_examples(sources)
    transfer = Transfer.fit(sources, read.features, read.probabilities)
    figures: dict[str, object] = {"split": options.split, "texts": len(forms["bare"])}
    figures["truncated"] = min(options.truncated, options.texts)
    for name, examples in forms.items():
        read, truth = reader.read_examples(examples), [example.stance for example in examples]
        # Each text is all that its target has.
        lifted = [
            transfer.predict_proba(features[None], probabilities[None], features[None])[0]
            for features, probabilities in zip(read.features, read.probabilities, strict=True)
        ]
        figures[f"macro-F1 zero-shot, {name}"] = 100 * score(truth, read.probabilities.argmax(1)).macro_f1
        figures[f"macro-F1 with transfer, {name}"] = 100 * score(truth, np.argmax(lifted, 1)).macro_f1
    common.report("long_texts", figures)


if __name__ == "__main__":
    main()
