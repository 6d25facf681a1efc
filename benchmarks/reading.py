"""How much faster `stancelab predict` reads tweets than transformers' zero-shot pipeline does.

    python -m benchmarks.reading

Both are timed as whole processes, on the same model, texts and hypotheses. Both run in float32, the pipeline
with its default settings. Stancelab is also timed in the precision that it would choose, and its lean forward
pass is compared with transformers' logits.
"""

import argparse
import json
import os
import tempfile
from pathlib import Path

from benchmarks import common
from stance_engine.backbone.hub import Backbone
from stance_engine.question import Question

COMPARED_TEXTS = 40
PIPELINE = """
import json, sys
from transformers import pipeline

with open(sys.argv[2]) as file:
    texts, hypotheses = json.load(file)
classify = pipeline("zero-shot-classification", model=sys.argv[1], dtype="float32")
assert len(classify(texts, candidate_labels=hypotheses, hypothesis_template="{}")) == len(texts)
"""


def largest_logit_difference(backbone: Backbone, question: Question, texts: list[str]) -> float:
    """Each side tokenises for itself. The lean pass takes all pairs at once, and transformers one by one."""
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    from stance_engine.backbone.loading import load_encoder
    from stance_engine.backbone.packing import Packing
    from stance_engine.backbone.tokens import Tokens

    encoder = load_encoder(backbone, torch.device("cpu"))
    assert encoder.entailment is not None
    tokens = Tokens(backbone, encoder.window, len(encoder.embeddings.words))
    frames = tokens.frames(question, "entailment")
    sequences = [torch.from_numpy(frame.around(tokens.encode(text)[0])) for text in texts for frame in frames]
    tokenizer = AutoTokenizer.from_pretrained(backbone.path)
    stock = AutoModelForSequenceClassification.from_pretrained(backbone.path, dtype=torch.float32)
    pairs = [
        tokenizer(text, sentence, return_tensors="pt") for text in texts for sentence in question.hypotheses
    ]
    with torch.no_grad():
        packing = Packing([len(sequence) for sequence in sequences], encoder.device)
        first, *_ = encoder.above(None).first_token(torch.cat(sequences), packing)
        expected = torch.cat([stock(**pair).logits for pair in pairs])
        return float((encoder.entailment.logits(first) - expected).abs().max())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--texts", type=int, default=250)
    rows = common.tweets(parser.parse_args().texts)
    backbone, question, texts = common.backbone(), Question(common.TIMED_TARGET), [row.text for row in rows]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "default").mkdir()
        default = common.stancelab(common.new_workspace(folder / "default", rows), "predict")
        precision = common.hardware().rpartition(", ")[2]
        os.environ["STANCELAB_FLOAT32"] = "1"
        ours = common.stancelab(common.new_workspace(folder, rows), "predict")
        (folder / "pipeline.json").write_text(json.dumps([texts, question.hypotheses]))
        theirs = common.timed("-c", PIPELINE, backbone.path, folder / "pipeline.json")
    compared = texts[:COMPARED_TEXTS]
    figures = {
        f"`stancelab predict` on {len(texts)} tweets, seconds": ours.seconds,
        "transformers' pipeline, seconds": theirs.seconds,
        "Times as fast": theirs.seconds / ours.seconds,
        f"Times as fast in {precision}, the default on this CPU": theirs.seconds / default.seconds,
        f"Largest difference in logits, on {len(compared)} tweets": largest_logit_difference(
            backbone, question, compared
        ),
    }
    common.report("reading", figures)


if __name__ == "__main__":
    main()
